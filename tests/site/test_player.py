"""The player, worked as a reader works it."""

import json
import re
from contextlib import contextmanager

from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

import replays
from browser import DESKTOP, PHONE, SITE, Firefox
from replay.catalog import RUNS
from test_pages import InBrowser

LESSON = "06_semaphore/index.html"
# Presses each of the named buttons for as long as it can, and returns all that was shown.
WALK = """
    const find = (name, parent = document) => parent.querySelector(".replay-" + name), seen = [];
    const texts = (parent, selector) => [...parent.querySelectorAll(selector)].map(each =>
        each.textContent);
    const box = element => element.getBoundingClientRect();
    const within = (inner, top, bottom) => box(inner).top >= top - 1 && box(inner).left >= 0
        && box(inner).bottom <= bottom + 1 && box(inner).right <= innerWidth;
    const look = () => {
        const lanes = [...document.querySelectorAll(".replay-lanes > [data-kind]")];
        const top = box(document.querySelector(".masthead")).bottom, foot = box(find("foot")).top;
        const actor = lanes.find(lane => lane.ariaCurrent === "true");
        seen.push({
            sentence: find("sentence").textContent,
            call: find("call").textContent, line: find("here").textContent,
            output: find("output").lastChild.textContent,
            lanes: lanes.map(lane => texts(lane, ".replay-head > *, .replay-frame").join("")),
            panels: texts(find("panels"), ".replay-label, .replay-chips:first-child").join(""),
            running: lanes.findIndex(lane => find("cpu", lane)), switches: !!find("switch"),
            fits: within(find("here"), box(find("code")).top, box(find("code")).bottom)
                && within(find("here"), top, foot) && within(actor, top, foot)
                && within(find("controls"), top, innerHeight),
            height: find("player").offsetHeight});
    };
    Element.prototype.animate = () => {};
    for (const button of arguments[0].map(name => find(name)))
        for (look(); button.ariaDisabled === "false"; look()) button.click();
    return seen"""


class Paths:
    """What is tried in both browsers. Each replay is walked in one of them."""

    def open(self, name, size=DESKTOP, rest=""):
        self.browser.open(f"docs/replays/{name.split('-')[0]}.html#run={name}{rest}", size)
        self.until("scrollY > 0")

    def text(self, name):
        return self.browser.find(f".replay-{name}").text

    def position(self):
        return int(self.text("counter").split()[0])

    def press_button(self, label):
        self.browser.find(f".replay-player button[aria-label='{label}']").click()

    def step_saying(self, name, words):
        return next(number for number, step in enumerate(replays.load(name)["steps"], 1)
                    if words in step["text"])

    def test_every_step_shows_its_recording_on_one_screen(self):
        for name, size in self.walks:
            with self.subTest(name=name, size=size):
                self.open(name, size)
                run, seen = replays.load(name), self.browser.run(WALK, ["next"])
                self.assertEqual(len(seen), len(run["steps"]))
                self.assertEqual([n for n, shown in enumerate(seen, 1) if not shown["fits"]], [])
                self.assertEqual(len({shown["height"] for shown in seen}), 1)
                source, running = RUNS[name].code().split("\n"), run["steps"][0]["running"]
                for step, shown in zip(run["steps"], seen):
                    self.assert_shows(shown, step, run)
                    self.assertEqual(shown["line"], source[step["line"] - 1])
                    self.assertEqual(shown["switches"], step["running"] != running)
                    running = step["running"]

    def assert_shows(self, shown, step, run):
        self.assertTrue(shown["sentence"].endswith(step["text"].replace("`", "")), shown)
        self.assertIn(step.get("call", ""), shown["call"])
        self.assertIn(step.get("result", ""), shown["call"])
        self.assertEqual((shown["output"], shown["running"]),
                         (step["output"].rstrip(), step["running"]))
        self.assertEqual(shown["lanes"], [
            lane["name"] + lane["state"] + lane["detail"] + "".join(
                frame["name"] + "".join(map("".join, frame["variables"].items()))
                for frame in lane["frames"])
            for lane in (run["lanes"][number] for number in step["lanes"])])
        self.assertEqual(shown["panels"], "".join(
            panel["title"] + "".join(item["text"] + item.get("note", "") for item in panel["items"])
            for panel in (run["panels"][number] for number in step["panels"])))

    def test_a_task_moves_to_the_run_queue_unless_the_reader_wants_no_motion(self):
        self.open("05", rest=f"&step={self.step_saying('05', 'the one callback') - 1}")
        moving = """
            const find = name => document.querySelector(".replay-" + name);
            find("next").click();
            const moves = find("panel").getAnimations({subtree: true}).map(({effect}) =>
                [effect.target.textContent, effect.getKeyframes()[0].transform]);
            find("back").click();
            return moves"""
        moves = self.browser.run(moving)
        self.assertEqual([who for who, _ in moves], ["user 1", "user 2", "user 3"])
        self.assertRegex(moves[0][1], r"^translate\(\d\d+")  # From the watchers, on the right.
        self.browser.reduce_motion(True)
        self.addCleanup(self.browser.reduce_motion, False)
        self.until("matchMedia('(prefers-reduced-motion)').matches")
        self.assertEqual(self.browser.run(moving), [])

    def test_a_choice_is_loaded_when_asked_for_and_is_in_the_address(self):
        self.browser.open(LESSON)
        self.assertNotIn("06-1.js", [file.name for file in self.browser.served])
        self.click(self.browser.find("[aria-label='1 permit']"))
        self.until("location.hash === '#run=06-1&step=1'")
        self.browser.find(".replay-player").send_keys(Keys.END)
        self.until(f"location.hash.endsWith('step={len(replays.load('06-1')['steps'])}')")
        self.assertGreater(float(self.text("clock").split()[0]), 360 + 120 + 180 - 15)
        shown = self.text("sentences")
        self.browser.driver.refresh()
        self.until("document.querySelector('[aria-pressed=true].replay-choice').ariaLabel[0] == 1")
        self.assertEqual(self.text("sentences"), shown)

    def test_gather_prints_in_another_order_even_from_the_disk(self):
        for name, order in (("05", "231"), ("05-gather", "123")):
            self.browser.driver.get("about:blank")
            page = (SITE / "docs/replays/05.html").resolve().as_uri()
            self.browser.driver.get(f"{page}#run={name}&step=999")
            self.until("document.querySelector('.replay-next').ariaDisabled === 'true'")
            self.assertEqual("".join(re.findall(r"users/(\d)", self.text("output"))), order)

    def test_two_stages_keep_one_clock(self):
        self.open("03", PHONE)
        Select(self.browser.find(".replay-player select")).select_by_value("01")
        self.until("location.hash === '#run=03&beside=01&step=1'")
        printed = self.browser.run("""
            const all = name => [...document.querySelectorAll(".replay-" + name)];
            return Array.from({length: 6}, () => [
                Math.round(parseInt(all("clock")[0].textContent) / 60) * 60,
                ...all("output").map(output => output.textContent.split("200 OK").length - 1),
                all("next")[0].click()].slice(0, 3))""")
        self.assertEqual(printed, [[0, 0, 0], [120, 1, 0], [180, 2, 0], [360, 3, 1], [480, 3, 2],
                                   [660, 3, 3]])

    def test_a_key_moment_asks_before_it_tells(self):
        self.open("06", PHONE)
        self.assertEqual(len(self.browser.find_all(".replay-moment")), 5)
        self.press_button("A release, with a question")
        self.assertRegex(self.text("sentences"), r"^Predict: .*\?$")
        self.assertNotIn("never free in between", self.text("player"))
        self.press_button("Show the answer")
        self.assertIn("never free in between", self.text("sentences"))


class InFirefox(Paths, InBrowser):
    kind = Firefox
    walks = [("02", PHONE), ("03", PHONE), ("05", DESKTOP), ("cancel", PHONE)]


class InChromium(Paths, InBrowser):
    walks = [("01", DESKTOP), ("04", PHONE), ("06", PHONE)]

    @contextmanager
    def moved_away(self, name):
        script = SITE / f"docs/replays/{name}.js"
        hidden = script.rename(script.with_suffix(".away"))
        try:
            yield
        finally:
            hidden.rename(script)

    def test_a_step_looks_the_same_from_either_side(self):
        self.open("cancel")
        seen = self.browser.run(WALK, ["next", "back"])
        self.assertEqual(seen, seen[::-1])

    def test_a_run_that_fails_to_load_says_so_and_can_be_tried_again(self):
        self.open("06", rest="&step=nonsense&beside=../../book")
        with self.moved_away("06-3"):
            self.press_button("3 permits")
            self.until("document.querySelector('.replay-problem').textContent")
        self.assertEqual((self.position(), self.text("title > b")), (1, RUNS["06"].title))
        self.press_button("3 permits")
        self.until("location.hash.includes('06-3')")
        self.assertEqual(self.text("problem"), "")

    def test_keys_step_and_stop_at_the_ends(self):
        self.open("03")
        last = len(replays.load("03")["steps"])
        for target in (".replay-player", ".replay-player input", ".replay-next"):
            for keys, position in [(Keys.LEFT + Keys.RIGHT, 2), (Keys.END + Keys.RIGHT, last),
                                   (Keys.LEFT, last - 1), (Keys.HOME, 1)]:
                self.browser.find(target).send_keys(keys)
                self.assertEqual(self.position(), position, target)

    def test_playing_stops_at_the_question_at_the_end_and_at_a_step_by_hand(self):
        self.open("01")
        self.browser.run("window.setTimeout = (real => action => real(action, 5))(setTimeout)")
        for stop in (self.step_saying("01", "meanwhile?"), len(replays.load("01")["steps"])):
            self.browser.find(".replay-player").send_keys(" ")
            self.until("document.querySelector('.replay-play').ariaLabel === 'Play'")
            self.assertEqual(self.position(), stop)
        self.browser.run("window.setTimeout = () => 1")
        self.press_button("Play")
        self.assertEqual((self.position(), self.browser.find(".replay-play").accessible_name),
                         (1, "Pause"))
        self.press_button("Next step")
        self.assertEqual(self.browser.find(".replay-play").accessible_name, "Play")

    def test_a_screen_reader_is_given_names_and_each_sentence(self):
        self.open("05")
        self.browser.find(".replay-sentences[aria-live=polite]")
        controls = self.browser.find_all(".replay-player :is(button, input, select, [tabindex])")
        self.assertEqual([each.accessible_name[:12] for each in controls[:9]],
                         ["as_completed", "gather", "Set another ", "minimal.c, l", "Previous ste",
                          "Play", "Next step", "Step", "The first sw"])

    def test_recorded_text_is_never_html(self):
        markup = "<img src=x id=injected>"

        def with_markup(part):
            if isinstance(part, dict):
                return {key: with_markup(value) for key, value in part.items()}
            if isinstance(part, list):
                return list(map(with_markup, part))
            return f"`{markup}`{markup}" if isinstance(part, str) else part

        html = (SITE / "docs/replays/06.html").read_text()
        data = re.search(r'<script type="application/json">(.*?)</script>', html)[1]
        page = SITE / "docs/replays/markup.html"
        self.addCleanup(page.unlink)
        page.write_text(html.replace(data, json.dumps(with_markup(json.loads(data)))))
        self.browser.open("docs/replays/markup.html")
        self.browser.find(".replay-player").send_keys(Keys.END, *[Keys.LEFT] * 9)
        self.assertIn(markup, self.text("sentences"))
        self.assertEqual(self.browser.find_all("#injected"), [])
