// Draws one step of a recorded run: where each task is, the stacks, the code and the server.
// Recorded text goes into the page only as text nodes, never as HTML. Two programs write the format
// below: lessons/replay/ for the book, and tools/course/runner/timeline.py for `make trace`.
// `make test-site` tests the one, and `make check-monitor` the other.
/* exported Picture, make, part */
"use strict";

/**
 * @typedef {object} Frame A call on a stack, or a struct.
 * @property {string} name
 * @property {Record<string, string>} variables
 *
 * @typedef {object} Lane A column of the picture, at one step.
 * @property {string} name
 * @property {"thread" | "task" | "struct"} kind A struct has no stack.
 * @property {string} state
 * @property {"idle"|"run"|"sleep"|"spin"|"ready"|"wait"|"queue"|"cancel"|"done"} tone
 * @property {string} detail
 * @property {Frame[]} frames Outermost first.
 *
 * @typedef {object} Panel A set, a table or a queue.
 * @property {string} title
 * @property {boolean} [place] A lane is in one place at a time, and moves between them.
 * @property {{text: string, lane?: number, note?: string, mark?: "ready" | "removed"}[]} items
 *
 * @typedef {object} Step
 * @property {number} time In milliseconds.
 * @property {string} text What just happened, with code in backquotes.
 * @property {string} [moment] Its title, if it is a key moment.
 * @property {boolean} [question] The text is a question, which the next step answers.
 * @property {number} [source] An index into the run's sources; 0 if absent.
 * @property {number} line
 * @property {string} function The one that the line is in.
 * @property {string} [call]
 * @property {string} [result] Absent while the call has not returned.
 * @property {number} running The lane whose stack the processor is on.
 * @property {number} actor The lane that the step is about.
 * @property {number[]} lanes Indexes into the run's.
 * @property {number[]} panels Likewise.
 * @property {string} [output] All that has been printed, if that was recorded.
 *
 * @typedef {object} Run
 * @property {string} name
 * @property {string} title
 * @property {string} [label] What tells it from a run beside it.
 * @property {"time" | "steps"} [axis] What the chart measures; time if absent.
 * @property {{name: string, lines: [string, string][][]}[]} sources A line is classes and texts.
 * @property {{lane: number, sent: number, delay: number}[]} [requests] Those that the server got.
 * @property {Lane[]} lanes
 * @property {Panel[]} panels
 * @property {Step[]} steps
 */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
function make(tag, attributes, ...children) {
    const element = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
}

/** @type {(name: string, ...children: (Node | string)[]) => HTMLDivElement} */
const part = (name, ...children) => make("div", {class: `replay-${name}`}, ...children);

/** @type {(lane: number) => Record<string, string>} */
const colourOf = lane => ({"data-lane": `${lane && (lane - 1) % 5 + 1}`});

/** The server's work on each request, or else each lane's states, along one axis. */
class Chart {
    /**
     * @param {Run} run
     * @param {number} duration Of the axis, in milliseconds.
     */
    constructor(run, duration) {
        this.run = run;
        this.end = (run.axis === "steps" ? run.steps.length - 1 : duration) || 1;
        const lanes = run.steps[run.steps.length - 1].lanes.map(number => run.lanes[number]);
        this.thread = part("status");
        this.requests = (run.requests || []).map(request => ({
            ...request, status: part("status"),
            outline: make("u", {}, `${request.delay} ms`),
        }));
        /** @type {(name: string, lane: number, track: Node[], ...status: Node[]) => Node} */
        const row = (name, lane, track, ...status) => make(
            "div", {class: "replay-row", ...colourOf(lane)}, make("b", {}, name),
            part("track", ...track), ...status);
        const rows = run.requests ? [
            ...this.requests.map(({lane, sent, delay, status, outline}) => row(
                lanes[lane].name, lane,
                [part("past", this.span(make("i", {}), sent, delay)), outline], status)),
            row("client", 0, [this.history(step => step.running)], this.thread),
        ] : lanes.map(({name}, lane) => row(name, lane, [this.history(() => lane)]));
        const title = run.requests ? "The server" : "So far";
        this.root = part("chart", part("label", title), ...rows);
    }

    /** @type {(index: number) => number} */
    position(index) {
        return this.run.axis === "steps" ? index : this.run.steps[index].time;
    }

    /** @type {(element: HTMLElement, start: number, length: number) => HTMLElement} */
    span(element, start, length) {
        element.style.left = `${100 * start / this.end}%`;
        element.style.width = `${100 * length / this.end}%`;
        return element;
    }

    /** @param {(step: Step) => number} laneAt */
    history(laneAt) {
        const tones = this.run.steps.map(step => this.run.lanes[step.lanes[laneAt(step)]].tone);
        const changes = [...tones.keys()].filter(at => tones[at] !== tones[at - 1]);
        return part("past", ...changes.map((at, number) => this.span(
            make("i", {"data-tone": tones[at]}), this.position(at),
            this.position(changes[number + 1] || tones.length - 1) - this.position(at))));
    }

    /** @type {(index: number, time: number) => void} */
    show(index, time) {
        const step = this.run.steps[index], now = this.run.axis === "steps" ? index : time;
        this.root.style.setProperty("--now", `${100 * now / this.end}%`);
        for (const {sent, delay, status, outline} of this.requests) {
            const left = Math.round(sent + delay - now);
            const isAsked = step.time >= sent;
            // Until it is asked for, a reply is still its whole delay away.
            this.span(outline, isAsked ? sent : now, delay).dataset.asked = `${isAsked}`;
            status.textContent = !isAsked ? "not asked" : left > 0 ? `in ${left} ms` : "replied";
        }
        this.thread.textContent = this.run.lanes[step.lanes[step.running]].state;
    }
}

class Picture {
    /**
     * @param {Run} run
     * @param {number} duration Of the chart's axis, in milliseconds.
     */
    constructor(run, duration) {
        this.run = run;
        this.index = -1;
        this.sources = run.sources.map(({lines}) => lines.map((line, index) =>
            make("div", {"data-line": `${index + 1}`},
                 ...line.map(([kind, text]) => make("span", {class: kind}, text)))));
        // Each part is as large as it will ever need to be, so that nothing jumps.
        const tallest = Math.max(...run.lanes.map(({frames}) => frames.reduce(
            (rows, {variables}) => rows + 1 + Object.keys(variables).length, 1)));
        /** @type {(panel: Panel) => number} */
        const length = ({items}) => items.reduce(
            (sum, {text, note = ""}) => sum + 3 + text.length + note.length, 0);
        const fullest = run.steps[0].panels.map((_, place) => run.steps
            .map(step => run.panels[step.panels[place]])
            .reduce((one, other) => (length(other) > length(one) ? other : one)));

        this.panels = fullest.map(() => part("chips"));
        const panels = part("panels", ...fullest.map((panel, place) => part(
            "panel", part("label", panel.title),
            part("overlay", this.panels[place], part("chips", ...this.chips(panel))))));
        this.lanes = make("div", {class: "replay-lanes", role: "list"});
        this.lanes.style.setProperty("--rows", `${tallest}`);
        this.lanes.classList.toggle("replay-detailed", run.lanes.some(lane => lane.detail));
        this.code = make("div", {class: "replay-code highlight", tabindex: "0", role: "group"});
        this.call = part("call");
        this.chart = new Chart(run, duration);
        this.output = make("samp", {});
        this.root = part("picture", part("name", run.label || ""), panels, this.lanes,
                         part("program", this.code, this.call), this.chart.root);
        if (run.steps[0].output !== undefined)
            this.root.append(part("output", part("label", "Output"), this.output));
    }

    /** @type {(index: number, time: number) => void} */
    show(index, time) {
        const step = this.run.steps[index];
        const before = new Map(this.spots().map(spot => [spot.key, spot]));
        step.panels.forEach((number, place) =>
            this.panels[place].replaceChildren(...this.chips(this.run.panels[number])));
        this.lanes.replaceChildren(...step.lanes.map((_, lane) => this.lane(step, lane)));
        this.call.replaceChildren(...!step.call ? [] : [
            make("span", {}, step.call), make("b", {}, step.result ? `→ ${step.result}` : "…")]);
        this.output.textContent = (step.output || "").trimEnd();
        this.output.scrollTop = this.output.scrollHeight;
        this.chart.show(index, time);
        this.showLine(step);
        this.showSwitch(this.run.steps[Math.max(index - 1, 0)].running, step);
        if (this.index >= 0 && this.index !== index) this.animate(before);
        this.index = index;
    }

    /** @param {Panel} panel */
    chips({title, place, items}) {
        return items.map(({text, lane, note, mark}, number) => make(
            mark === "removed" ? "s" : "span",
            {"data-mark": mark || "", ...lane === undefined ? {} : colourOf(lane),
             "data-key": `${place ? "" : title} ${lane || `#${number}`}`},
            text, ...note ? [make("small", {}, note)] : []));
    }

    /** @type {(step: Step, number: number) => HTMLElement} */
    lane(step, number) {
        const {name, kind, state, tone, detail, frames} = this.run.lanes[step.lanes[number]];
        const calls = frames.map((frame, depth) => make(
            "div", {class: "replay-frame", "data-key": `${number} ${depth} ${frame.name}`},
            make("b", {title: frame.name}, frame.name),
            ...Object.entries(frame.variables).map(([label, value]) =>
                make("div", {}, make("span", {}, label), make("var", {}, value)))));
        // The stack in question: the actor's own, or the one that works on its struct.
        const isWide = number ===
            (this.run.lanes[step.lanes[step.actor]].kind === "struct" ? step.running : step.actor);
        const marked = frames.map(frame => frame.name).lastIndexOf(step.function);
        if (marked >= 0 && isWide) calls[marked].classList.add("replay-marked");
        if (number === step.running)
            calls.push(make("div", {class: "replay-cpu", "data-key": "cpu"},
                            tone === "sleep" ? "no CPU" : "CPU"));
        else if (kind !== "struct" && frames.length) calls.push(part("saved", "saved"));
        return make(
            "div", {role: "listitem", "data-kind": kind, "data-tone": tone, ...colourOf(number),
                    "aria-current": `${number === step.actor}`, class: isWide ? "replay-wide" : ""},
            part("head", make("b", {}, name), part("state", state), part("detail", detail)),
            part("stack", ...calls));
    }

    /** @param {Step} step */
    showLine(step) {
        const {name} = this.run.sources[step.source || 0];
        const lines = this.sources[step.source || 0];
        const line = lines[Math.min(step.line, lines.length) - 1];
        if (this.code.firstChild !== lines[0]) this.code.replaceChildren(...lines);
        if (this.sources.length > 1) this.call.append(make("i", {}, `${name}:${step.line}`));
        lines.forEach(other => other.classList.toggle("replay-here", other === line));
        this.code.setAttribute("aria-label", `${name}, line ${step.line}: ${line.textContent}`);
        const row = parseFloat(getComputedStyle(line).lineHeight);
        const spare = Math.max(0, this.code.clientHeight - line.offsetHeight);
        this.code.scrollTop = line.offsetTop - row * Math.floor(spare / row / 2);
    }

    /**
     * Brings the step's lane into view, and draws an arrow from the stack that ran before.
     * @type {(from: number, step: Step) => void}
     */
    showSwitch(from, step) {
        const lanes = /** @type {HTMLElement[]} */ ([...this.lanes.children]);
        const middles = lanes.map(lane => lane.offsetLeft + lane.offsetWidth / 2);
        for (const stack of this.lanes.querySelectorAll(".replay-stack"))
            stack.scrollTop = stack.scrollHeight;
        this.lanes.scrollLeft = middles[step.actor] - this.lanes.clientWidth / 2;
        if (from === step.running) return;
        const [start, end] = [middles[from], middles[step.running]];
        const arrow = make("div", {class: "replay-switch", "aria-hidden": "true",
                                   "data-way": start < end ? "right" : "left"},
                           make("span", {}, "switch"));
        arrow.style.left = `${Math.min(start, end)}px`;
        arrow.style.width = `${Math.abs(end - start)}px`;
        this.lanes.append(arrow);
    }

    /** Where each thing is that keeps its identity from step to step. */
    spots() {
        const origin = this.root.getBoundingClientRect();
        const keyed = [this.lanes, ...this.panels].flatMap(parent =>
            [...parent.querySelectorAll("[data-key]")]);
        return keyed.map(element => {
            const {left, top} = element.getBoundingClientRect();
            return {element, key: element.getAttribute("data-key"),
                    x: left - origin.left, y: top - origin.top};
        });
    }

    /** @param {Map<string | null, {x: number, y: number}>} before */
    animate(before) {
        if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
        const timing = {duration: 550, easing: "ease-in-out"};
        for (const {element, key, x, y} of this.spots()) {
            const from = before.get(key);
            if (!from) element.animate({opacity: [0, 1]}, timing);
            else if (!element.matches(".replay-frame") && (from.x !== x || from.y !== y))
                element.animate(
                    {transform: [`translate(${from.x - x}px, ${from.y - y}px)`, "none"]}, timing);
        }
    }
}
