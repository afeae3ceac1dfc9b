// The controls of a replay, around picture.js's pictures. Each <figure class="replay"> holds its
// first run as JSON. Other runs are loaded as scripts, which a page may do even from disk.
/* global Picture, make, part */
"use strict";

/**
 * @typedef {object} Replay
 * @property {Run} run
 * @property {[string, string][]} [choices] The name and label of each run of the same program.
 * @property {[string, string][]} [others] Likewise, of those that may be set beside it.
 * @property {string} [folder] Where NAME.js is for each.
 *
 * @typedef {object} Stop A position of the slider.
 * @property {number} time
 * @property {number[]} steps One for each run that is shown.
 */

{
    const PAUSE_PER_STEP = 900; // Milliseconds, while playing.
    const PAUSE_PER_CHARACTER = 35;
    const AT_ONCE = 5; // Milliseconds within which two runs count as acting together.
    const ADDRESS_DELAY = 150; // Milliseconds. Browsers limit how often the address may change.

    /** @type {(step: Step) => HTMLElement} */
    const sentenceOf = ({text, moment, question}) => part(
        "sentence", moment ? make("b", {}, question ? "Predict: " : `${moment}: `) : "",
        ...text.split("`").map((piece, index) => (index % 2 ? make("code", {}, piece) : piece)));

    /** @type {(run: Run) => number} */
    const durationOf = run => run.steps[run.steps.length - 1].time;

    /**
     * One run stops at every step. Two stop whenever both are about to wait.
     * @type {(runs: Run[]) => Stop[]}
     */
    const stopsOf = runs => {
        if (runs.length === 1) return runs[0].steps.map(({time}, at) => ({time, steps: [at]}));
        const times = runs.flatMap(run => run.steps.map(step => step.time)).sort((a, b) => a - b);
        return times.filter((time, at) => !(times[at + 1] - time <= AT_ONCE)).map(time => ({
            time, steps: runs.map(run => run.steps.reduce(
                (last, step, at) => (step.time <= time && !step.question ? at : last), 0)),
        }));
    };

    /** @type {(name: string, label: string, action: () => void, text?: string) => HTMLElement} */
    const button = (name, label, action, text = "") => {
        const made = make("button", {type: "button", class: `replay-${name}`, "aria-label": label},
                          text);
        made.addEventListener("click", action);
        return made;
    };

    class Player {
        /**
         * @param {Element} figure
         * @param {Replay} replay
         */
        constructor(figure, {run, choices = [], others = [], folder = ""}) {
            this.folder = folder;
            this.names = {choices: [run.name, ...choices.map(([name]) => name)],
                          others: others.map(([name]) => name)};
            this.loaded = new Map([[run.name, Promise.resolve(run)]]);
            this.runs = [run];
            this.stops = stopsOf(this.runs);
            /** @type {Picture[]} */
            this.pictures = [];
            /** @type {number[]} The steps that are key moments. */
            this.marks = [];
            this.index = this.timer = this.addressTimer = this.requests = 0;

            this.title = make("b", {});
            this.clock = part("clock");
            this.choices = choices.map(([name, label]) => ({name, element: button(
                "choice", label, () => this.choose(name, this.beside.value), label)}));
            this.beside = make("select", {"aria-label": "Set another run beside this one"},
                               make("option", {value: ""}, "Compare with…"),
                               ...others.map(([value, label]) => make("option", {value}, label)));
            this.beside.hidden = !this.names.others.length;
            this.beside.addEventListener(
                "change", () => this.choose(this.runs[0].name, this.beside.value));
            this.problem = make("div", {class: "replay-problem", role: "alert"});
            this.stage = part("stage");
            this.sentences = make("div", {class: "replay-sentences", "aria-live": "polite",
                                          "aria-atomic": "true"});
            this.back = button("back", "Previous step", () => this.go(this.index - 1));
            this.play = button("play", "Play", () => this.togglePlaying());
            this.next = button("next", "Next step", () => this.go(this.index + 1));
            this.slider = make("input", {type: "range", min: "0", "aria-label": "Step"});
            this.slider.addEventListener("input", () => this.go(this.slider.valueAsNumber));
            this.counter = part("counter");
            this.moments = part("moments");

            this.root = make(
                "div", {class: "replay-player", role: "group", tabindex: "0", "aria-label":
                        "Replay. The left and right arrows step, and the space bar plays."},
                part("title", this.title,
                     part("choices", ...this.choices.map(({element}) => element), this.beside),
                     this.clock),
                this.problem, this.stage,
                part("foot", this.sentences, part("controls", this.back, this.play, this.next,
                                                  this.slider, this.counter, this.moments)));
            this.root.addEventListener("keydown", event => this.onKey(event));
            figure.prepend(this.root);
            this.setRuns(this.runs);
            this.show(0);
            addEventListener("resize", () => this.draw());
            addEventListener("hashchange", () => this.followAddress());
            document.fonts.ready.then(() => this.draw()).then(() => this.followAddress());
        }

        get last() {
            return this.stops.length - 1;
        }

        get isQuestion() {
            return Boolean(this.runs[0].steps[this.stops[this.index].steps[0]].question);
        }

        /** @type {(name: string) => Promise<Run>} */
        load(name) {
            const loading = this.loaded.get(name) || new Promise((resolve, reject) => {
                const script = make("script", {src: `${this.folder}/${name}.js`});
                script.addEventListener("load", () => resolve(Reflect.get(script, "run")));
                script.addEventListener("error", () => {
                    this.loaded.delete(name);
                    reject(new Error("That run could not be loaded. Choose it again to retry."));
                });
                document.head.append(script);
            });
            this.loaded.set(name, loading);
            return loading;
        }

        /** @type {(name: string, beside: string, index?: number) => Promise<void>} */
        async choose(name, beside, index = 0) {
            const request = ++this.requests;
            try {
                const runs = await Promise.all([name, beside].filter(Boolean)
                    .map(each => this.load(each)));
                if (request !== this.requests) return; // A later choice has overtaken this one.
                this.problem.textContent = "";
                this.setRuns(runs);
                this.go(index);
            } catch (error) {
                this.problem.textContent = /** @type {Error} */ (error).message;
                this.beside.value = this.runs[1] ? this.runs[1].name : "";
            }
        }

        /** @param {Run[]} runs */
        setRuns(runs) {
            const [run, other] = this.runs = runs;
            this.stops = stopsOf(runs);
            this.pictures = runs.map(each => new Picture(each, Math.max(...runs.map(durationOf))));
            this.stage.replaceChildren(...this.pictures.map(picture => picture.root));
            this.root.classList.toggle("replay-pair", Boolean(other));
            this.title.textContent = other ? "Two runs on one clock" : run.title;
            for (const {name, element} of this.choices)
                element.setAttribute("aria-pressed", `${name === run.name}`);
            this.beside.value = other ? other.name : "";
            this.beside.options[0].text = other ? "Stop comparing" : "Compare with…";
            this.slider.max = `${this.last}`;
            // The longest sentences lie unseen under the one that is shown, to keep its height.
            this.sentences.replaceChildren(...runs.map((each, side) => part(
                "overlay", part("sentence"), ...this.stops
                    .map(stop => sentenceOf(each.steps[stop.steps[side]]))
                    .sort((a, b) => b.innerText.length - a.innerText.length).slice(0, 8))));
            this.marks = other ? [] : [...run.steps.keys()].filter(at => run.steps[at].moment);
            this.moments.replaceChildren(...this.marks.map((at, number) => {
                const {moment = "", question} = run.steps[at];
                const made = button("moment", `${moment}${question ? ", with a question" : ""}`,
                                    () => this.go(at));
                made.append(make("b", {}, question ? "?" : `${number + 1}`),
                            make("span", {}, moment));
                return made;
            }));
        }

        /** The address ends in #run=06&step=12, perhaps with &beside=01. */
        async followAddress() {
            const wanted = new URLSearchParams(location.hash.slice(1));
            const name = wanted.get("run") || "", beside = wanted.get("beside") || "";
            if (!this.names.choices.includes(name)) return;
            await this.choose(name, this.names.others.includes(beside) ? beside : "",
                              (parseInt(wanted.get("step") || "", 10) || 1) - 1);
            this.root.scrollIntoView();
        }

        /** @param {KeyboardEvent} event */
        onKey(event) {
            if (event.altKey || event.ctrlKey || event.metaKey || event.target === this.beside)
                return;
            const targets = new Map([["ArrowLeft", this.index - 1], ["ArrowRight", this.index + 1],
                                     ["Home", 0], ["End", this.last]]);
            const target = targets.get(event.key);
            if (target !== undefined) this.go(target);
            else if (event.key === " " && !(event.target instanceof HTMLButtonElement))
                this.togglePlaying();
            else return;
            event.preventDefault();
        }

        /** @type {(index: number, isPlaying?: boolean) => void} */
        go(index, isPlaying = false) {
            this.show(Math.max(0, Math.min(index, this.last)));
            const goesOn = isPlaying && this.index < this.last && !this.isQuestion;
            const {steps} = this.stops[this.index];
            const length = steps.reduce((sum, at, side) =>
                sum + this.runs[side].steps[at].text.length, 0);
            clearTimeout(this.timer);
            this.timer = goesOn ? setTimeout(() => this.go(this.index + 1, true),
                                             PAUSE_PER_STEP + PAUSE_PER_CHARACTER * length) : 0;
            this.play.setAttribute("aria-label", goesOn ? "Pause" : "Play");

            const [run, other] = this.runs;
            const address = `#run=${run.name}${other ? `&beside=${other.name}` : ""}` +
                `&step=${this.index + 1}`;
            clearTimeout(this.addressTimer);
            this.addressTimer = setTimeout(() => history.replaceState(null, "", address),
                                           ADDRESS_DELAY);
        }

        togglePlaying() {
            if (this.timer) this.go(this.index);
            else this.go(this.index === this.last ? 0 : this.index + 1, true);
        }

        draw() {
            const {time, steps} = this.stops[this.index];
            this.pictures.forEach((picture, side) => picture.show(steps[side], time));
        }

        /** @param {number} index */
        show(index) {
            const {time, steps} = this.stops[this.index = index];
            const clock = this.stops[this.last].time >= 1000 ? `${(time / 1000).toFixed(1)} s` :
                `${time.toFixed(steps.length > 1 ? 0 : 2)} ms`;
            this.clock.textContent = clock;
            this.counter.textContent = `${index + 1} / ${this.last + 1}`;
            this.slider.value = `${index}`;
            this.slider.setAttribute("aria-valuetext",
                                     `${index + 1} of ${this.last + 1}, ${clock}`);
            this.back.setAttribute("aria-disabled", `${index === 0}`);
            this.next.setAttribute("aria-disabled", `${index === this.last}`);
            this.next.setAttribute("aria-label", this.isQuestion ? "Show the answer" : "Next step");
            this.root.classList.toggle("replay-asking", this.isQuestion);
            this.sentences.querySelectorAll(".replay-sentence:first-child").forEach((shown, side) =>
                shown.replaceWith(sentenceOf(this.runs[side].steps[steps[side]])));
            const passed = this.marks.filter(at => at <= index).length;
            [...this.moments.children].forEach((moment, number) =>
                moment.setAttribute("aria-current", `${number === passed - 1}`));
            this.draw();
        }
    }

    for (const figure of document.querySelectorAll("figure.replay")) {
        const data = figure.querySelector("script");
        if (data) new Player(figure, JSON.parse(data.text));
    }
}
