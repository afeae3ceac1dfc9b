#include "css.h"

#include <ctype.h>

#include "html.h"
#include "recent.h"

enum { CODE, COMMENT, TEXT }; /* TEXT is a string, or a URL without quotes */

/* Returns whether a URL has ended. One with an escape in hexadecimal is passed over. */
static bool read_text(struct css *css, char byte) {
    bool escaped = css->escaped;
    css->escaped = !escaped && byte == '\\';
    if (!escaped && (byte == css->quote || (byte == '\n' && css->quote != ')'))) {
        css->state = CODE;
        return css->wanted && byte == css->quote;
    }
    css->wanted &=
        byte && css->url.size < HTML_MAX_VALUE && !(escaped && isxdigit((unsigned char)byte));
    if (css->wanted && !css->escaped)
        bytes_add(&css->url, &byte, 1);
    return false;
}

static void read_code(struct css *css, char byte) {
    bool quoted = byte == '"' || byte == '\'', in_url = recent_ends_with(css->recent, "url(");
    if (isspace((unsigned char)byte))
        return;
    if (!css->escaped && (quoted || in_url)) {
        css->state = TEXT;
        css->wanted = in_url || recent_ends_with(css->recent, "@import");
        css->quote = quoted ? byte : ')';
        css->recent = css->url.size = 0;
        bytes_add(&css->url, "", 0);
        if (!quoted)
            read_text(css, byte);
        return;
    }
    css->escaped = !css->escaped && byte == '\\';
    recent_add(&css->recent, (char)tolower((unsigned char)byte));
    if (recent_ends_with(css->recent, "/*")) {
        css->state = COMMENT;
        css->recent = 0;
    }
}

static void read_comment(struct css *css, char byte) {
    recent_add(&css->recent, byte);
    if (recent_ends_with(css->recent, "*/")) {
        css->state = CODE;
        css->recent = 0;
    }
}

bool css_next(struct css *css, const char **at, const char *end) {
    while (*at < end) {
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
