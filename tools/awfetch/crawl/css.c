#include "css.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { CODE, COMMENT, TEXT }; /* TEXT is a string, or a URL without quotes */
enum { MAX_URL = 8192 };      /* the rest is dropped, since no crawl takes such a link */

/* `ending` has at most eight bytes. */
static inline bool follows(const struct css *css, const char *ending) {
    uint64_t recent = css->recent;
    for (size_t i = strlen(ending); i > 0; i--, recent >>= 8)
        if ((char)recent != ending[i - 1])
            return false;
    return true;
}

/* An escape is a byte, or up to six hexadecimal digits and perhaps a space. Returns whether the
 * byte was part of it. */
static bool read_escape(struct css *css, char byte) {
    if (isxdigit((unsigned char)byte) && css->digits < 6) {
        css->code = 16 * css->code + strtoul((char[]){byte, '\0'}, NULL, 16);
        css->digits++;
        return true;
    }
    char character[MB_LEN_MAX] = {byte};
    size_t size = css->digits ? wcrtomb(character, (wchar_t)css->code, &(mbstate_t){0}) : 1;
    if (size <= sizeof character && css->url.size < MAX_URL)
        bytes_add(&css->url, character, size);
    bool taken = !css->digits || isspace((unsigned char)byte);
    css->escaped = false;
    css->digits = css->code = 0;
    return taken;
}

/* Returns whether a URL has ended. */
static bool read_text(struct css *css, char byte) {
    if (css->escaped && read_escape(css, byte))
        return false;
    if (byte == css->quote || (byte == '\n' && css->quote != ')')) {
        css->state = CODE;
        return css->wanted && byte == css->quote;
    }
    css->escaped = byte == '\\';
    if (css->wanted && !css->escaped && css->url.size < MAX_URL)
        bytes_add(&css->url, &byte, 1);
    return false;
}

/* Between an at-rule's name and its block, a URL is a name or a test, as in @namespace and
 * @supports. Only the first of an @import is a link. */
static void read_code(struct css *css, char byte) {
    bool quoted = byte == '"' || byte == '\'', in_url = follows(css, "url(");
    if (isspace((unsigned char)byte))
        return;
    if (!css->escaped && (quoted || in_url)) {
        css->state = TEXT;
        css->wanted =
            css->in_prelude ? follows(css, "@import") || follows(css, "porturl(") : in_url;
        css->quote = quoted ? byte : ')';
        css->recent = css->url.size = 0;
        bytes_add(&css->url, "", 0);
        if (!quoted)
            read_text(css, byte);
        return;
    }
    if (!css->escaped && strchr("@;{}", byte))
        css->in_prelude = byte == '@';
    css->escaped = !css->escaped && byte == '\\';
    css->recent = css->recent << 8 | tolower((unsigned char)byte);
    if (follows(css, "/*")) {
        css->state = COMMENT;
        css->before = css->recent >> 16;
        css->recent = 0;
    }
}

static void read_comment(struct css *css, char byte) {
    css->recent = css->recent << 8 | (unsigned char)byte;
    if (follows(css, "*/")) {
        css->state = CODE;
        css->recent = css->before;
    }
}

/* Skips most of a style sheet: it stops just short of a byte that can start anything. */
static const char *skip_plain_code(const char *at, const char *end) {
    static const bool matters[256] = {
        ['('] = 1, ['"'] = 1, ['\''] = 1, ['/'] = 1, ['\\'] = 1, ['@'] = 1};
    const char *stop = at;
    while (stop < end && !matters[(unsigned char)*stop])
        stop++;
    return stop - at > 3 ? stop - 3 : at; /* room for "url" */
}

bool css_next(struct css *css, const char **at, const char *end) {
    while (*at < end) {
        if (css->state == CODE && !css->in_prelude && !css->escaped && !follows(css, "(") &&
            !follows(css, "/"))
            *at = skip_plain_code(*at, end);
        char byte = *(*at)++;
        if (css->state == CODE)
            read_code(css, byte);
        else if (css->state == COMMENT)
            read_comment(css, byte);
        else if (read_text(css, byte))
            return true;
    }
    return false;
}
