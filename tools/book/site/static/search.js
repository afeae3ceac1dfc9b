// Search, by BM25 over the sections that search.py lists. A word is a C name or an option, so
// quotes, brackets and an errno's sign make no difference. Words in the query's order count most,
// which finds a pasted message whatever paths and numbers it has.
"use strict";

/**
 * @typedef {{address: string, page: string, heading: string, text: string, terms: string,
 *            weight: number}} Section
 * @typedef {Section & {words: string[], counts: Map<string, number>,
 *                      defined: Set<string>}} Indexed
 */

{
    const dialog = /** @type {HTMLDialogElement} */ (document.querySelector("dialog.search"));
    const [input] = dialog.getElementsByTagName("input");
    const [status] = dialog.getElementsByTagName("p"), [list] = dialog.getElementsByTagName("ol");
    const indexAddress = new URL(String(dialog.dataset.index), location.href);
    const HEADING = 6, TERM = 3, EXPLAINS = 2.2, MOST_RESULTS = 12, EXCERPT = 180;

    /** @type {(text: string) => string[]} */
    const wordsOf = text => text.toLowerCase().match(/(?<![\w-])--[a-z][\w-]*|\w+/g) || [];

    /** @type {(section: Section) => Indexed} */
    const indexed = section => {
        const words = wordsOf(`${section.heading} ${section.text}`), counts = new Map();
        /** @type {[string[], number][]} */
        const fields = [[words, 1], [wordsOf(section.terms), TERM],
                        [wordsOf(section.heading), HEADING]];
        for (const [field, weight] of fields)
            for (const word of field)
                for (const form of new Set([word, word.replace(/^--/, "")]))
                    counts.set(form, (counts.get(form) || 0) + weight);
        return {...section, words, counts, defined: new Set(wordsOf(section.terms))};
    };

    // A script, since a page that was opened from disk may not fetch. A failure is not remembered.
    /** @type {Promise<Indexed[]> | undefined} */
    let loading;
    /** @type {() => Promise<Indexed[]>} */
    const load = () => loading = loading || new Promise((resolve, reject) => {
        const script = document.createElement("script");
        script.src = indexAddress.href;
        script.onload = () => resolve(Reflect.get(window, "searchIndex").map(indexed));
        script.onerror = () => {
            loading = undefined;
            script.remove();
            reject();
        };
        document.head.append(script);
    });

    /** How many of the query's pairs of neighbours are neighbours in these words too.
     * @type {(query: string[], words: string[]) => number} */
    const pairsFound = (query, words) => {
        const text = ` ${words.join(" ")} `;
        return query.slice(1).filter((word, at) => text.includes(` ${query[at]} ${word} `)).length;
    };

    /** The best section of each page, best first.
     * @type {(sections: Indexed[], query: string[]) => Indexed[]} */
    const rank = (sections, query) => {
        const usual = sections.reduce((sum, {words}) => sum + words.length, 0) / sections.length;
        const scores = sections.map(() => 0);
        for (const word of new Set(query)) {
            // A word that no page has may be one that is still being typed.
            const whole = word !== query[query.length - 1] ||
                sections.some(({counts}) => counts.has(word));
            const found = sections.map(({counts}) => whole ? counts.get(word) || 0 : [...counts]
                .reduce((sum, [key, count]) => sum + (key.startsWith(word) ? count : 0), 0));
            const rarity = Math.log(1 + sections.length / (1 + found.filter(Boolean).length));
            const onPage = new Map();
            sections.forEach(({page}, at) => onPage.set(page, (onPage.get(page) || 0) + found[at]));
            // The course explains a word where it defines it or first uses it, and a page that
            // goes on using it is about it.
            const first = sections.find((_, at) => found[at]);
            sections.forEach((section, at) => {
                const uses = onPage.get(section.page);
                const explains = section.defined.has(word) || section === first;
                const about = (explains ? EXPLAINS : 1) * uses / (uses + 4);
                const damping = 2 * (0.7 + 0.3 * section.words.length / usual);
                scores[at] += about * rarity * found[at] / (found[at] + damping);
            });
        }
        const ranked = sections.flatMap((section, at) => {
            if (!scores[at]) return [];
            const order = pairsFound(query, section.words) / Math.max(1, query.length - 1);
            return [{section, score: scores[at] * section.weight * (1 + 4 * order)}];
        }).sort((a, b) => b.score - a.score);
        return ranked.filter(({score}) => score > ranked[0].score / 8).map(({section}) => section)
            .filter((section, at, all) => all.findIndex(({page}) => page === section.page) === at)
            .slice(0, MOST_RESULTS);
    };

    /** @type {(tag: string, ...children: (Node | string)[]) => HTMLElement} */
    const element = (tag, ...children) => {
        const made = document.createElement(tag);
        made.append(...children);
        return made;
    };

    /** @type {(section: Section, query: string[]) => HTMLElement} */
    const result = ({address, page, heading, text}, query) => {
        const longest = [...query].sort((a, b) => b.length - a.length);
        const start = Math.max(0, text.toLowerCase().indexOf(longest[0]) - EXCERPT / 3);
        const cut = text.slice(start, start + EXCERPT);
        const excerpt = start ? cut.replace(/^\S*/, "…") : cut;
        const pieces = excerpt.split(new RegExp(`(?<!\\w)(${longest.join("|")})`, "i"));
        const title = heading === page ? page : `${page} › ${heading}`;
        const link = element("a", element("strong", title),
            ...pieces.map((piece, at) => at % 2 ? element("mark", piece) : piece));
        link.setAttribute("href", new URL(address, indexAddress).href);
        return element("li", link);
    };

    /** @type {() => Promise<void>} */
    const search = async () => {
        const sections = await load().catch(() => undefined);
        const query = wordsOf(input.value).slice(0, 60);
        const found = sections && query.length ? rank(sections, query) : [];
        list.replaceChildren(...found.map(section => result(section, query)));
        status.textContent = !sections ? "The index could not be loaded. Type to try again." :
            !query.length ? "" : found.length ? `Pages: ${found.length}` : "No page has that.";
    };

    /** @type {() => void} */
    const open = () => {
        dialog.showModal();
        input.select();
        search();
    };
    document.getElementsByClassName("find")[0].addEventListener("click", open);
    addEventListener("keydown", event => {
        if (event.key !== "/" || dialog.open) return;
        event.preventDefault();
        open();
    });
    input.addEventListener("input", search);
    dialog.addEventListener("click", ({target}) => {
        if (target === dialog || target instanceof Element && target.closest("a, button"))
            dialog.close();
    });
    dialog.addEventListener("submit", event => {
        event.preventDefault();
        if (list.firstChild) list.getElementsByTagName("a")[0].click();
    });
    dialog.addEventListener("keydown", event => {
        const step = {ArrowDown: 1, ArrowUp: -1}[event.key];
        const stops = [input, ...list.querySelectorAll("a")];
        if (!step) return;
        event.preventDefault();
        const next = stops[stops.findIndex(stop => stop === document.activeElement) + step];
        if (next) next.focus();
    });
}
