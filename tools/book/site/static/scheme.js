// Light or dark: the reader's last choice, or else the system's. It runs before the first paint.
"use strict";

{
    const system = matchMedia("(prefers-color-scheme: dark)");
    const buttons = document.getElementsByClassName("scheme");
    /** @type {(dark: boolean) => void} */
    const show = dark => {
        document.body.dataset.mdColorScheme = dark ? "slate" : "default";
        for (const button of buttons) button.setAttribute("aria-pressed", String(dark));
    };
    /** @type {() => void} */
    const restore = () => {
        let chosen = null;
        try {
            chosen = localStorage.getItem("scheme");
        } catch {
            // Storage is turned off.
        }
        show(chosen ? chosen === "dark" : system.matches);
    };
    restore();
    system.addEventListener("change", restore);
    addEventListener("DOMContentLoaded", () => {
        restore();
        buttons[0].addEventListener("click", () => {
            const dark = document.body.dataset.mdColorScheme !== "slate";
            show(dark);
            localStorage.setItem("scheme", dark ? "dark" : "light");
        });
    });
}
