#include "sieve.h"

#include <stdbool.h>
#include <string.h>

static bool is_letter(char byte) {
    return (byte | 32) >= 'a' && (byte | 32) <= 'z';
}

static const char *skip_name(const char *at) {
    while (is_letter(*at) || (*at >= '0' && *at <= '9') || *at == '-' || *at == '_' || *at == ':')
        at++;
    return at;
}

static const char *skip_space(const char *at) {
    while (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r')
        at++;
    return at;
}

static bool is_named(const char *name, const char *word) {
    size_t size = strlen(word);
    return (*name | 32) == *word && strncasecmp(name, word, size) == 0 &&
           skip_name(name) == name + size;
}

/* Each of these returns the end of what it skips, or NULL if in doubt. */

static const char *skip_attributes(const char *at) {
    for (const char *name; is_letter(*(name = skip_space(at))) && name > at;) {
        at = skip_name(name);
        if (*at != '=')
            continue;
        if (at[1] != '"' && at[1] != '\'')
            at = at + 1 + strcspn(at + 1, " \n\t\r\f\"'<>");
        else if (!(at = strchr(at + 2, at[1])) || !*++at)
            return NULL;
        if (at[-1] == '=')
            return NULL;
    }
    at = skip_space(at);
    at += *at == '/';
    return *at == '>' ? at + 1 : NULL;
}

static const char *skip_comment_or_doctype(const char *tag) {
    if (strncasecmp(tag, "<!doctype html", 14) == 0) {
        const char *close = tag + 1 + strcspn(tag + 1, "<>[");
        return *close == '>' ? close + 1 : NULL;
    }
    if (strncmp(tag, "<!--", 4) != 0 || tag[4] == '>' || tag[4] == '-')
        return NULL;
    const char *dashes = strstr(tag + 4, "--");
    return dashes && dashes[2] == '>' ? dashes + 3 : NULL;
}

static const char *skip_raw_text(const char *at, const char *name) {
    size_t size = strlen(name);
    if (at[-2] == '/')
        return NULL;
    while ((at = strstr(at, "</")) && strncasecmp(at + 2, name, size) != 0)
        at += 2;
    return at && at[2 + size] == '>' ? at + 3 + size : NULL;
}

const char *sieve(const char **html, const char *end) {
    for (const char *at = *html; (*html = memchr(at, '<', end - at));) {
        const char *tag = *html;
        bool closing = tag[1] == '/';
        const char *name = tag + 1 + closing;
        if (tag[1] == ' ') {
            at = name;
        } else if (!is_letter(*name)) {
            at = skip_comment_or_doctype(tag);
        } else if (closing) {
            at = skip_space(skip_name(name));
            at = *at == '>' ? at + 1 : NULL;
        } else {
            at = skip_attributes(skip_name(name));
        }
        if (!at || is_named(name, "textarea") || is_named(name, "xmp") ||
            is_named(name, "template"))
            return end;
        if (closing)
            continue;
        if (is_named(name, "a") || is_named(name, "area") || is_named(name, "base"))
            return at;
        if (is_named(name, "script") || is_named(name, "style"))
            at = skip_raw_text(at, is_named(name, "style") ? "style" : "script");
        if (!at)
            return end;
    }
    return *html = end;
}
