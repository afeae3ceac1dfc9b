#include "store.h"

#include <ctype.h>
#include <curl/curl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "hash.h"
#include "text.h"
#include "url.h"

enum { MAX_SEGMENT = 200, MAX_FOLDERS = 800, MAX_EXTENSION = 16, HASH_DIGITS = 16 };

/* Adds the bytes that `size` bytes of percent-encoded text stand for. */
static void add_decoded(struct bytes *out, const char *text, size_t size) {
    int length = 0;
    char *decoded = size ? checked(curl_easy_unescape(NULL, text, (int)size, &length)) : NULL;
    bytes_add(out, decoded ? decoded : "", length);
    curl_free(decoded);
}

/* The size of the character at the start of `text` if it is safe in a name, and otherwise 0. A dot
 * would hide a file, a dash would make it an option, and ~ before a hash is our own mark. */
static size_t safe_size(const char *text, size_t size, bool first) {
    wchar_t character;
    size_t length = mbrtowc(&character, text, size, &(mbstate_t){0});
    if (length == 0 || length > size)
        return 0;
    if (character == '~')
        return strspn(text + 1, "0123456789abcdef") < HASH_DIGITS;
    if (iswalnum(character))
        return length;
    return length == 1 && strchr(first ? "_=,@+()[]" : "_=,@+()[]!&'.- ", *text);
}

/* Adds a segment, decoded, with _ for each unsafe byte. Returns whether that is reversible: whether
 * escaping just its spaces and what is not ASCII gives the segment back. */
static bool add_safely(struct bytes *name, const char *segment, size_t size) {
    struct bytes text = {0}, again = {0};
    add_decoded(&text, segment, size);
    for (size_t i = 0, length; i < text.size && i < MAX_SEGMENT; i += length) {
        length = safe_size(text.data + i, text.size - i, i == 0);
        const char *kept = length ? text.data + i : "_";
        length += !length;
        bytes_add(name, kept, length);
        for (const char *byte = kept; byte < kept + length; byte++) {
            char escape[4];
            if ((signed char)*byte > ' ')
                bytes_add(&again, byte, 1);
            else
                bytes_add(&again, escape, text_put_escape(escape, *byte) - escape);
        }
    }
    bool same = size > 0 && again.size == size && memcmp(again.data, segment, size) == 0;
    free(text.data);
    free(again.data);
    return same;
}

/* The length of an ending such as ".html", or 0. That of "3.11" is none. */
static size_t extension_length(const char *segment, size_t size) {
    const char *end = segment + size, *start = end;
    while (start > segment && (isalnum((unsigned char)start[-1]) || strchr("_-", start[-1])))
        start--;
    bool found =
        start > segment && start < end && start[-1] == '.' && isalpha((unsigned char)*start);
    return found && end - start < MAX_EXTENSION ? end - start + 1 : 0;
}

static bool add_folder(struct bytes *name, const char *segment, size_t size) {
    size_t start = name->size;
    bool exact = add_safely(name, segment, size);
    size_t end = name->size;
    while (end > start && name->data[end - 1] == '+')
        end--;
    bytes_add_text(name, extension_length(name->data + start, end - start) ? "+/" : "/");
    return exact;
}

/* A file's name ends in an extension or holds a hash, and a folder's does neither, so the two never
 * clash. Whenever the name leaves out anything of the URL, it gets the URL's hash after a ~. */
char *store_name(const char *url) {
    struct bytes name = {0};
    const char *host = url_host(url), *path = url_path(url), *port = host + url_host_length(url);
    bool exact = host[-1] != '@' && !strchr(path, '?') && !memchr(host, '+', port - host);
    exact &= add_safely(&name, host, port - host);
    if (port < path)
        bytes_printf(&name, "+%.*s", (int)(path - port - 1), port + 1);
    bytes_add_text(&name, url_is_https(url) ? "/" : "+http/");

    size_t size;
    for (path++; size = strcspn(path, "/?"), path[size] == '/'; path += size + 1)
        exact &= size > 0 && name.size <= MAX_FOLDERS && add_folder(&name, path, size);

    size_t extension = extension_length(path, size);
    exact &= add_safely(&name, size ? path : "index", size ? size - extension : strlen("index"));
    if (!exact || !extension) {
        char *hidden = url_hide_password(url);
        bytes_printf(&name, "~%016" PRIx64, hash_text(0, hidden ? hidden : url));
        free(hidden);
    }
    bytes_add(&name, path + size - extension, extension);
    return name.data;
}

/* Adds a parameter's value, unquoted, and returns where it ends. */
static const char *read_value(const char *at, struct bytes *value) {
    bool quoted = *at == '"';
    for (at += quoted; *at && *at != (quoted ? '"' : ';'); at++) {
        at += quoted && at[0] == '\\' && (at[1] == '"' || at[1] == '\\');
        bytes_add(value, at, 1);
    }
    while (value->size > 0 && value->data[value->size - 1] == ' ')
        value->size--;
    bytes_add(value, "", 0);
    return at;
}

/* RFC 6266: filename*=UTF-8'language'percent-encoded wins over filename="plain". */
char *store_offered_name(const char *header) {
    struct bytes name = {0}, value = {0};
    for (const char *at = header; at && *(at += strspn(at, "; \t\""));) {
        const char *key = at;
        size_t size = strcspn(at, "=; \t");
        at += size + strspn(at + size, " \t");
        if (*at != '=')
            continue;
        value.size = 0;
        at = read_value(at + 1 + strspn(at + 1, " \t"), &value);
        const char *encoded = strrchr(value.data, '\'');
        if (size == 9 && strncasecmp(key, "filename*", size) == 0 && encoded) {
            name.size = 0;
            add_decoded(&name, encoded + 1, strlen(encoded + 1));
        } else if (size == 8 && strncasecmp(key, "filename", size) == 0 && !name.size) {
            bytes_add(&name, value.data, value.size);
        }
    }
    const char *last = name.size ? name.data : "";
    while (strpbrk(last, "/\\"))
        last = strpbrk(last, "/\\") + 1;
    char *offered = last[strspn(last, ".")] ? checked(strdup(last)) : NULL;
    free(name.data);
    free(value.data);
    return offered;
}
