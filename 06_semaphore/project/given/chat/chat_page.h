/* The page that each browser tab shows. */
#ifndef CHAT_PAGE_H
#define CHAT_PAGE_H

/* clang-format off */
#define CHAT_PAGE \
    "<!doctype html>\n" \
    "<html lang=en>\n" \
    "<meta name=viewport content='width=device-width'>\n" \
    "<link rel=icon href='data:,'>\n" \
    "<title>Chat</title>\n" \
    "<style>\n" \
    "  :root { color-scheme: light dark; font: 17px/1.4 system-ui, sans-serif }\n" \
    "  body { display: flex; flex-direction: column; gap: 1em; box-sizing: border-box;\n" \
    "         height: 100dvh; max-width: 40em; margin: auto; padding: 1em }\n" \
    "  h1, p { margin: 0 }\n" \
    "  #log { flex: 1; overflow-y: auto }\n" \
    "  #log p { width: fit-content; margin-bottom: .5em; padding: .4em .8em;\n" \
    "           border-radius: 1em; background: #8540d830;\n" \
    "           white-space: pre-wrap; overflow-wrap: anywhere }\n" \
    "  form { display: flex; gap: .5em }\n" \
    "  input, button { font: inherit; padding: .4em .7em }\n" \
    "  #text { flex: 1; min-width: 0 }\n" \
    "</style>\n" \
    "<header><h1>Chat</h1><p id=state role=status>Connecting</p></header>\n" \
    "<div id=log role=log></div>\n" \
    "<form id=form>\n" \
    "  <input id=who aria-label=Name placeholder=Name size=6 maxlength=30>\n" \
    "  <input id=text aria-label=Message placeholder=Message maxlength=1000 required\n" \
    "         autofocus autocomplete=off>\n" \
    "  <button>Send</button>\n" \
    "</form>\n" \
    "<script>\n" \
    "  const [state, log, form, who, text] = document.querySelectorAll('[id]');\n" \
    "  const events = new EventSource('/events');\n" \
    "  events.onopen = () => state.textContent = 'Connected, through a runtime written in C';\n" \
    "  events.onerror = () => state.textContent = 'Disconnected, and trying again';\n" \
    "  events.onmessage = event => {\n" \
    "    const line = log.appendChild(document.createElement('p'));\n" \
    "    line.textContent = event.data; // never innerHTML, which would run a stranger's tags\n" \
    "    line.scrollIntoView();\n" \
    "  };\n" \
    "  form.onsubmit = async event => {\n" \
    "    event.preventDefault();\n" \
    "    const typed = text.value, body = `${who.value || 'Guest'}: ${typed}`;\n" \
    "    text.value = '';\n" \
    "    const response = await fetch('/messages', {method: 'POST', body}).catch(() => null);\n" \
    "    if (!response?.ok) text.value = typed + text.value; // it was not sent, so keep it\n" \
    "  };\n" \
    "</script>\n"
/* clang-format on */

#endif
