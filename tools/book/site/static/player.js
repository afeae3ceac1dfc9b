// Plays the replays. Each <figure class="replay"> holds its recording as JSON. Recorded text goes
// into the page only as text nodes, never as HTML. Two programs write the format below: render.py
// for the book, and tools/course/runner/timeline.py for `make trace`, whose page has no theme.
// `make test-site` tests the one, and `make check-monitor` the other.
"use strict";

/**
 * @typedef {object} Lane A fetch or a task, at one step.
 * @property {string} name
 * @property {string} state
 * @property {"idle" | "run" | "ready" | "wait" | "queue" | "cancel" | "done"} tone
 * @property {string} detail
 * @property {string[]} stack Outermost first.
 * @property {number} depth In the tree of tasks.
 *
 * @typedef {object} Panel A set, a table or a queue.
 * @property {string} title
 * @property {{text: string, lane?: number, removed?: boolean}[]} items
 *
 * @typedef {object} Step
 * @property {number} time In milliseconds.
 * @property {string} text What just happened, with code in backquotes.
 * @property {number} [source] An index into the replay's sources; 0 if absent.
 * @property {number} line
 * @property {string} function The one that the line is in.
 * @property {string[]} stack The one that is running, outermost first.
 * @property {string} [call]
 * @property {string} [result] Absent while the call has not returned.
 * @property {number} [actor] The lane that the step is about.
 * @property {"running" | "asleep" | "spinning"} thread
 * @property {number[]} lanes Indexes into the replay's.
 * @property {number[]} panels Likewise.
 * @property {string} [output] All that has been printed, if that was recorded.
 *
 * @typedef {object} Source
 * @property {string} name
 * @property {[string, string][][]} lines Each is a list of pieces: a class and its text.
 *
 * @typedef {object} Replay
 * @property {string} title
 * @property {"time" | "steps"} [axis] What the lanes' bars measure; time if absent.
 * @property {Source[]} sources
 * @property {Lane[]} lanes
 * @property {Panel[]} panels
 * @property {Step[]} steps
 */

{
    const PAUSE_PER_STEP = 700; // Milliseconds, while playing.
    const PAUSE_PER_CHARACTER = 35;
    const MAX_MEASURED = 100; // Steps, for the heights of the parts. A trace has thousands.
    const COLOURS = 5; // That player.css has for lanes.
    const THREAD = {
        running: {state: "running", tone: "run"},
        spinning: {state: "spinning", tone: "cancel"},
        asleep: {state: "asleep in the kernel", tone: "sleep"},
    };

    /**
     * @template {keyof HTMLElementTagNameMap} Tag
     * @param {Tag} tag
     * @param {Record<string, string>} attributes
     * @param {(Node | string)[]} children
     */
    const make = (tag, attributes, ...children) => {
        const element = document.createElement(tag);
        for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
        element.append(...children);
        return element;
    };

    /** @type {(name: string, ...children: (Node | string)[]) => HTMLElement} */
    const part = (name, ...children) => make("div", {class: `replay-${name}`}, ...children);

    /** @param {string} text */
    const none = text => make("span", {class: "replay-none"}, text);

    /** @param {string} text */
    const withCode = text =>
        text.split("`").map((piece, index) => (index % 2 ? make("code", {}, piece) : piece));

    /** @type {(names: string[], marked?: string) => (Node | string)[]} */
    const stackOf = (names, marked) =>
        names.flatMap((name, index) => [
            index ? " › " : "",
            name === marked ? make("b", {}, name) : name,
        ]);

    /** @param {Panel} panel */
    const panelOf = ({title, items}) => {
        const chips = items.map(({text, lane, removed}) =>
            make(removed ? "s" : "span",
                 lane === undefined ? {} : {"data-lane": `${lane % COLOURS}`}, text));
        const content = chips.length ? part("chips", ...chips) : none("empty");
        return part("panel", part("label", title), content);
    };

    class Player {
        /**
         * @param {Element} figure
         * @param {Replay} replay
         */
        constructor(figure, replay) {
            this.replay = replay;
            this.index = 0;
            this.timer = 0;
            this.last = replay.steps.length - 1;
            this.duration = replay.steps[this.last].time;
            this.hasSystemCalls = replay.steps.some(step => step.thread !== "running");

            this.back = this.button("back", "Previous step", () => this.go(this.index - 1));
            this.play = this.button("play", "Play", () => this.togglePlaying());
            this.next = this.button("next", "Next step", () => this.go(this.index + 1));
            this.slider = make("input", {type: "range", min: "0", max: `${this.last}`,
                                         "aria-label": "Step"});
            this.slider.addEventListener("input", () => this.go(this.slider.valueAsNumber));
            this.counter = part("counter");
            this.clock = part("clock");
            this.sentence = make("div", {class: "replay-sentence", "aria-live": "polite",
                                         "aria-atomic": "true"});
            this.call = part("call");
            this.stack = part("stack");
            this.sources = replay.sources.map(({lines}) => lines.map((line, index) =>
                make("div", {"data-line": `${index + 1}`},
                     ...line.map(([kind, text]) => make("span", {class: kind}, text)))));
            this.code = make("div", {class: "replay-code highlight", tabindex: "0", role: "group"});
            this.lanes = make("div", {class: "replay-lanes", role: "list"});
            this.panels = part("panels");
            this.output = part("output");

            this.root = make(
                "div",
                {class: "replay-player", role: "group", tabindex: "0",
                 "aria-label": `Replay: ${replay.title}. The left and right arrows step, and ` +
                     "the space bar plays."},
                part("title", make("b", {}, `Replay: ${replay.title}`),
                     make("span", {class: "replay-keys", "aria-hidden": "true"},
                          "← → step · space plays"), this.clock),
                part("top", part("controls", this.back, this.play, this.next, this.slider,
                                 this.counter), this.sentence),
                this.call, this.stack, this.code, this.panels, this.lanes,
                this.axis(), this.output);
            this.root.addEventListener("keydown", event => this.onKey(event));
            figure.prepend(this.root);
            this.show(0);

            let width = 0;
            new ResizeObserver(() => {
                if (width === this.root.clientWidth) return;
                width = this.root.clientWidth;
                requestAnimationFrame(() => this.reserveSpace());
            }).observe(this.root);
        }

        /**
         * @param {string} name
         * @param {string} label
         * @param {() => void} action
         */
        button(name, label, action) {
            const button = make("button", {type: "button", class: `replay-${name}`,
                                           "aria-label": label, title: label});
            button.addEventListener("click", action);
            return button;
        }

        axis() {
            const [start, text, end] = this.replay.axis === "steps"
                ? ["1", "the bars are steps", `${this.last + 1}`]
                : ["0", "the bars are time, to scale", this.format(this.duration)];
            return make("div", {class: "replay-axis", "aria-hidden": "true"},
                        make("span", {}, start), text, make("span", {}, end));
        }

        /** @param {KeyboardEvent} event */
        onKey(event) {
            if (event.altKey || event.ctrlKey || event.metaKey) return;
            const targets = new Map([["ArrowLeft", this.index - 1], ["ArrowRight", this.index + 1],
                                     ["Home", 0], ["End", this.last]]);
            const target = targets.get(event.key);
            if (target !== undefined) this.go(target);
            else if (event.key === " " && !(event.target instanceof HTMLButtonElement))
                this.togglePlaying();
            else return;
            event.preventDefault();
        }

        /** @param {number} index */
        go(index) {
            this.pause();
            this.show(Math.max(0, Math.min(index, this.last)));
        }

        togglePlaying() {
            if (this.timer) {
                this.pause();
                return;
            }
            this.labelPlay("Pause");
            this.playFrom(this.index === this.last ? 0 : this.index + 1);
        }

        /** @param {number} index */
        playFrom(index) {
            this.show(index);
            if (index === this.last) {
                this.pause();
                return;
            }
            const reading = PAUSE_PER_CHARACTER * this.replay.steps[index].text.length;
            this.timer = setTimeout(() => this.playFrom(index + 1), PAUSE_PER_STEP + reading);
        }

        pause() {
            clearTimeout(this.timer);
            this.timer = 0;
            this.labelPlay("Play");
        }

        /** @param {string} label */
        labelPlay(label) {
            this.play.title = label;
            this.play.setAttribute("aria-label", label);
        }

        /** Gives each part the height of its tallest step, so that nothing jumps. */
        reserveSpace() {
            const parts = () => [this.sentence, this.call, this.stack, this.panels, ...this.rows];
            const shown = this.index;
            const heights = parts().map(() => 0);
            for (const element of parts()) element.style.minHeight = "";
            this.sentence.setAttribute("aria-live", "off");
            const stride = Math.ceil(this.replay.steps.length / MAX_MEASURED);
            for (let index = this.last; index >= 0; index -= stride) {
                this.show(index);
                parts().forEach((element, number) => {
                    const {height} = element.getBoundingClientRect();
                    heights[number] = Math.max(heights[number], height);
                });
            }
            parts().forEach((element, number) => {
                element.style.minHeight = `${heights[number]}px`;
            });
            this.show(shown);
            requestAnimationFrame(() => this.sentence.setAttribute("aria-live", "polite"));
        }

        /** @param {number} time */
        format(time) {
            const long = this.duration >= 1000;
            return long ? `${(time / 1000).toFixed(1)} s` : `${time.toFixed(2)} ms`;
        }

        /** @param {number} index */
        show(index) {
            const step = this.replay.steps[index];
            const time = this.format(step.time);
            this.index = index;
            this.slider.value = `${index}`;
            this.slider.setAttribute("aria-valuetext", `${index + 1} of ${this.last + 1}, ${time}`);
            this.back.setAttribute("aria-disabled", `${index === 0}`);
            this.next.setAttribute("aria-disabled", `${index === this.last}`);
            this.counter.textContent = `${index + 1} / ${this.last + 1}`;
            this.clock.textContent = time;
            this.sentence.replaceChildren(...withCode(step.text));
            this.showCall(step);
            this.showLine(step);
            this.showLanes(step);
            this.panels.replaceChildren(...step.panels.map(n => panelOf(this.replay.panels[n])));
            if (step.output === undefined) this.output.remove();
            this.output.replaceChildren(part("label", "Output"), step.output
                ? make("samp", {}, step.output.trimEnd()) : none("nothing yet"));
        }

        /** @param {Step} step */
        showCall(step) {
            const label = part("label", this.hasSystemCalls ? "System call" : "Call");
            const result = step.result || "waiting…";
            const tone = step.result ? (result.startsWith("-") ? "queue" : "run") : "wait";
            const outcome = make("span", {"data-tone": tone}, `→ ${result}`);
            this.call.replaceChildren(
                label, step.call ? make("samp", {}, `${step.call} `, outcome) : none("none"));
        }

        /** @param {Step} step */
        showLine(step) {
            const {name} = this.replay.sources[step.source || 0];
            const lines = this.sources[step.source || 0];
            const line = lines[Math.min(step.line, lines.length) - 1];
            if (this.code.firstChild !== lines[0]) this.code.replaceChildren(...lines);
            this.stack.replaceChildren(part("label", "Stack"), step.stack.length
                ? make("samp", {}, ...stackOf(step.stack, step.function))
                : none("inside the library"));
            if (this.sources.length > 1) this.stack.append(part("detail", `${name}:${step.line}`));
            lines.forEach(other => other.classList.toggle("replay-here", other === line));
            this.code.setAttribute("aria-label", `${name}, line ${step.line}: ${line.textContent}`);
            this.code.scrollTop = line.offsetTop - (this.code.clientHeight - line.offsetHeight) / 2;
        }

        /** @param {Step} step */
        showLanes(step) {
            const contents = step.lanes.map((number, row) => {
                const lane = this.replay.lanes[number];
                const name = make("b", {"data-lane": `${row % COLOURS}`}, lane.name);
                name.style.marginLeft = `${lane.depth}em`;
                return [
                    part("lane-head", name, make("span", {"data-tone": lane.tone}, lane.state),
                         part("detail", lane.detail)),
                    make("samp", {}, ...stackOf(lane.stack)),
                    this.bar(past => this.replay.lanes[past.lanes[row]].tone),
                ];
            });
            if (this.hasSystemCalls) {
                const {state, tone} = THREAD[step.thread];
                contents.push([
                    part("lane-head", make("b", {}, "the thread"),
                         make("span", {"data-tone": tone}, state)),
                    this.bar(past => THREAD[past.thread].tone),
                ]);
            }
            contents.forEach((content, row) => {
                if (!this.rows[row]) this.lanes.append(make("div", {role: "listitem"}));
                this.rows[row].className = row === step.actor ? "replay-actor" : "";
                this.rows[row].replaceChildren(...content);
            });
        }

        get rows() {
            return Array.from(this.lanes.children, row => /** @type {HTMLElement} */ (row));
        }

        /**
         * A lane's history so far, to scale.
         * @param {(step: Step) => string} toneAt
         */
        bar(toneAt) {
            const bar = make("div", {class: "replay-bar", "aria-hidden": "true"});
            const steps = this.replay.steps;
            /** @type {(index: number) => number} */
            const percent = index => 100 * (this.replay.axis === "steps"
                ? index / this.last : steps[index].time / this.duration);
            for (let start = 0, end = 1; end <= this.index; end++) {
                if (end < this.index && toneAt(steps[end]) === toneAt(steps[start])) continue;
                const piece = make("i", {"data-tone": toneAt(steps[start])});
                piece.style.left = `${percent(start)}%`;
                piece.style.width = `${percent(end) - percent(start)}%`;
                bar.append(piece);
                start = end;
            }
            return bar;
        }
    }

    for (const figure of document.querySelectorAll("figure.replay")) {
        const data = figure.querySelector("script");
        if (data) new Player(figure, JSON.parse(data.text));
    }
}
