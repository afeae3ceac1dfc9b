// The theme would load the search index with every page, and it outweighs any lesson. Given a
// promise of the index, it waits, so only a reader who searches pays for it.
"use strict";

{
    const address = document.currentScript ? document.currentScript.dataset.index : "";
    const wanted = new Promise(resolve => {
        document.addEventListener("focusin", ({target}) => {
            if (target instanceof Element && target.closest(".md-search")) resolve(undefined);
        });
    });
    const index = wanted.then(() => fetch(String(address))).then(reply => reply.json());
    Object.assign(window, {__search: {index}});
}
