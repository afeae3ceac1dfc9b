/* The part of url.h that only programs use: it returns new text, and ends the program when memory
 * runs out. */
#include <stdlib.h>
#include <string.h>

#include "bytes.h"
#include "text.h"
#include "url.h"

char *url_resolve(const char *base, const char *reference, const char **problem) {
    char *room = checked(malloc(url_room(base, reference)));
    const char *failure = url_resolve_into(room, base, reference);
    char *url = failure ? NULL : checked(strdup(room));
    if (failure && problem)
        *problem = failure;
    free(room);
    return url;
}

/* In "localhost:8080/a" the colon starts a port; in "mailto:someone" it ends a scheme. */
static bool lacks_scheme(const char *given) {
    const char *colon = given + strcspn(given, ":/?#[");
    if (*colon != ':')
        return true;
    size_t digits = strspn(colon + 1, "0123456789");
    return digits > 0 && strchr("/?#", colon[1 + digits]);
}

char *url_parse(const char *given, const char *scheme, const char **problem) {
    given += strspn(given, " \t");
    /* A browser would drop these, and fetch something that nobody meant. */
    for (const char *byte = given; *byte; byte++) {
        if ((unsigned char)*byte < ' ' && byte[strspn(byte, " \t\r\n")]) {
            *problem = "it holds a control character";
            return NULL;
        }
    }
    if (!lacks_scheme(given))
        return url_resolve(NULL, given, problem);
    if (given[0] == '.' || (given[0] == '/' && given[1] != '/') ||
        given[strcspn(given, "@/?#")] == '@') { /* a path, or a mail address */
        *problem = "it names no host";
        return NULL;
    }
    struct bytes whole = {0};
    bytes_add_text(&whole, scheme);
    bytes_add_text(&whole, given);
    char *url = url_resolve(NULL, whole.data, problem);
    free(whole.data);
    return url;
}

char *url_hide_password(const char *given) {
    if (!strchr(given, '@'))
        return NULL;
    const char *start = given + strspn(given, " \t");
    size_t scheme = url_scheme_length(start);
    if (start[scheme] == '/' || start[scheme] == '\\' || strncasecmp(start, "http:", 5) == 0 ||
        strncasecmp(start, "https:", 6) == 0)
        start += scheme + strspn(start + scheme, "/\\");
    else if (strncasecmp(start, "mailto:", 7) == 0)
        return NULL;
    else if (strstr(start, "://") && strstr(start, "://") < strchr(start, '@'))
        start = strstr(start, "://") + 3; /* with something before it, as in a table's row */

    size_t size = strcspn(start, "/?#");
    const char *colon = *start == '[' ? NULL : memchr(start, ':', size);
    const char *at = memrchr(start, '@', size);
    /* What follows the colon is no port: so it is a password with an unescaped / or # in it. */
    if (colon && !at && colon + 1 + strspn(colon + 1, "0123456789") < start + size)
        at = strrchr(colon, '@');
    if (!colon || !at || at < colon)
        return NULL;
    struct bytes hidden = {0};
    bytes_add(&hidden, given, colon - given);
    bytes_printf(&hidden, ":***%s", at);
    return hidden.data;
}

bool url_is_plain_path(const char *path) {
    for (const char *byte = path; *byte; byte++)
        if (url_needs_escape(*byte) || *byte == '#' || *byte == '\\' ||
            (*byte == '/' && (byte[1] == '.' || byte[1] == '%')))
            return false;
    return *path == '/';
}

char *url_canonical(const char *path) {
    char *canonical = checked(malloc(3 * strlen(path) + 1)), *out = canonical;
    for (const char *in = path; *in; in++) {
        unsigned char byte = *in;
        bool escape = url_needs_escape(byte) || byte == '%';
        if (url_escaped_byte(in) >= 0) {
            byte = url_escaped_byte(in);
            escape = !url_is_unreserved(byte);
            in += 2;
        }
        if (escape)
            out = text_put_escape(out, byte);
        else
            *out++ = byte;
    }
    *out = '\0';
    return canonical;
}
