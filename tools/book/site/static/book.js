// What a page does: the sidebar, copying code, folded sections, figures, and quoted lines.
"use strict";

{
    /** @type {(selector: string, parent?: ParentNode) => HTMLElement[]} */
    const all = (selector, parent = document) => Array.from(parent.querySelectorAll(selector));
    const [menu] = all(".menu"), [contents] = all(".contents");
    const [current] = all("[aria-current=page]", contents);

    /** @type {(open: boolean) => void} */
    const showContents = open => {
        contents.classList.toggle("open", open);
        menu.setAttribute("aria-expanded", String(open));
        if (open) (current || all("summary", contents)[0]).focus();
    };
    addEventListener("click", ({target}) => {
        if (!(target instanceof Element)) return;
        if (menu.contains(target)) showContents(!contents.classList.contains("open"));
        else if (!contents.contains(target) || target.closest("a")) showContents(false);
    });
    addEventListener("keydown", ({key}) => {
        if (key !== "Escape" || !contents.classList.contains("open")) return;
        showContents(false);
        menu.focus();
    });
    if (current) contents.scrollTop = current.getBoundingClientRect().top - innerHeight / 2;

    const headings = all(".headings a", contents);
    addEventListener("scroll", () => {
        const passed = headings.filter(link => {
            const heading = document.getElementById(String(link.getAttribute("href")).slice(1));
            return heading && heading.getBoundingClientRect().top < innerHeight / 3;
        });
        for (const link of headings) link.removeAttribute("aria-current");
        for (const link of passed.slice(-1)) link.setAttribute("aria-current", "location");
    });

    // Of a session, only what is typed.
    for (const button of all(".copy")) {
        const code = /** @type {HTMLElement} */ (button.parentElement);
        button.addEventListener("click", async () => {
            const typed = all(".typed", code);
            const lines = typed.length ? typed.map(line => (line.lastChild || line).textContent) :
                all(".line", code).map(line => line.textContent);
            await navigator.clipboard.writeText(lines.join("").replace(/\n$/, ""));
            button.setAttribute("aria-label", "Copied");
            setTimeout(() => button.setAttribute("aria-label", "Copy"), 1500);
        });
        button.hidden = !navigator.clipboard;
    }

    for (const figure of all(".figure.wide"))
        figure.addEventListener("click", () => figure.classList.toggle("whole"));

    // A link may lead to a folded section, or into one.
    /** @type {() => void} */
    const unfold = () => {
        const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
        const around = target && target.closest("details, .folded");
        for (const fold of around ? [around, ...all("h2 + details", around)] : []) {
            if (!target || !(fold instanceof HTMLDetailsElement) || fold.open) continue;
            fold.open = true;
            target.scrollIntoView();
        }
    };
    addEventListener("hashchange", unfold);
    unfold();

    // A snippet's link says which quotation of this file it is.
    const quote = new URLSearchParams(location.search).get("quote");
    const back = quote && all(".back")[Number(quote)];
    if (back) {
        back.hidden = false;
        for (const [first, last] of JSON.parse(String(back.dataset.lines)))
            for (const line of all(".whole-file .line").slice(first - 1, last))
                line.classList.add("quoted");
    }
}
