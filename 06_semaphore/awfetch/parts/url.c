/* libcurl judges the host and port. Joining a reference to its base is done here, because how
 * libcurl does that differs from a browser, and between its own versions. */
#include "url.h"

#include <ctype.h>
#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

#include "bytes.h"

bool url_is_https(const char *url) {
    return url[4] == 's';
}

static const char *authority_of(const char *url) {
    return url + strlen("http://") + url_is_https(url);
}

const char *url_path(const char *url) {
    return strchrnul(authority_of(url), '/');
}

const char *url_host(const char *url) {
    const char *authority = authority_of(url);
    const char *at = memrchr(authority, '@', url_path(url) - authority);
    return at ? at + 1 : authority;
}

bool url_same_origin(const char *first, const char *second) {
    const char *host = url_host(first);
    return url_is_https(first) == url_is_https(second) &&
           strncmp(host, url_host(second), url_path(first) - host + 1) == 0;
}

static char *put_escape(char *out, unsigned char byte) {
    *out++ = '%';
    *out++ = "0123456789ABCDEF"[byte >> 4];
    *out++ = "0123456789ABCDEF"[byte & 15];
    return out;
}

static bool needs_escape(unsigned char byte) {
    return byte <= ' ' || byte > '~' || byte == '"' || byte == '<' || byte == '>';
}

static void add_escaped(struct bytes *url, const char *text, size_t size) {
    char *out = bytes_reserve(url, 3 * size);
    for (size_t i = 0; i < size; i++) {
        if (needs_escape(text[i]))
            out = put_escape(out, text[i]);
        else
            *out++ = text[i];
    }
    *out = '\0';
    url->size = out - url->data;
}

char *url_canonical(const char *path) {
    char *canonical = checked(malloc(3 * strlen(path) + 1)), *out = canonical;
    for (const unsigned char *in = (const unsigned char *)path; *in; in++) {
        unsigned char byte = *in;
        bool escape = needs_escape(byte) || byte == '%';
        if (byte == '%' && isxdigit(in[1]) && isxdigit(in[2])) {
            byte = strtol((char[]){in[1], in[2], '\0'}, NULL, 16);
            escape = !isalnum(byte) && !(byte && strchr("-._~", byte));
            in += 2;
        }
        if (escape)
            out = put_escape(out, byte);
        else
            *out++ = byte;
    }
    *out = '\0';
    return canonical;
}

/* A copy of a reference without what a browser ignores: space around it, tabs and line breaks in
 * it, and its fragment. Before the query, a backslash means a slash. */
static char *tidy(const char *reference) {
    while (*reference && (unsigned char)*reference <= ' ')
        reference++;
    size_t size = strlen(reference);
    while (size && (unsigned char)reference[size - 1] <= ' ')
        size--;
    char *copy = checked(calloc(1, size + 1)), *out = copy;
    bool in_query = false;
    for (const char *in = reference; in < reference + size && *in != '#'; in++) {
        in_query |= *in == '?';
        if (*in != '\t' && *in != '\n' && *in != '\r')
            *out++ = *in == '\\' && !in_query ? '/' : *in;
    }
    return copy;
}

/* The length of "scheme:" at the start of a reference, or 0. */
static size_t scheme_length(const char *reference) {
    const unsigned char *end = (const unsigned char *)reference;
    if (!isalpha(*end))
        return 0;
    while (isalnum(*end) || *end == '+' || *end == '-' || *end == '.')
        end++;
    return *end == ':' ? (const char *)end - reference + 1 : 0;
}

/* Rewrites "scheme://authority/" in its usual spelling. Returns a problem, or NULL. */
static const char *normalise_authority(struct bytes *url) {
    unsigned flags = CURLU_NO_DEFAULT_PORT;
#ifdef CURLU_PUNYCODE
    flags |= CURLU_PUNYCODE;
#endif
    CURLU *parsed = checked(curl_url());
    char *text = NULL;
    CURLUcode code = curl_url_set(parsed, CURLUPART_URL, url->data, 0);
    if (!code)
        code = curl_url_get(parsed, CURLUPART_URL, &text, flags);
    if (!code) {
        url->size = 0;
        bytes_add_text(url, text);
        for (char *letter = (char *)url_host(url->data); *letter; letter++)
            *letter = tolower((unsigned char)*letter);
    }
    curl_free(text);
    curl_url_cleanup(parsed);
    return code ? curl_url_strerror(code) : NULL;
}

/* 1 for the segment ".", 2 for "..", in any spelling; otherwise 0. */
static int count_dots(const char *segment, size_t size) {
    int dots = 0;
    for (size_t i = 0; i < size; i++, dots++) {
        if (segment[i] == '%' && strncasecmp(segment + i, "%2e", 3) == 0)
            i += 2;
        else if (segment[i] != '.')
            return 0;
    }
    return dots <= 2 ? dots : 0;
}

/* Adds a relative path and its query to a URL that ends in a slash. */
static void add_path(struct bytes *url, const char *path) {
    size_t root = url_path(url->data) - url->data + 1;
    for (bool more = true; more; path += more) {
        size_t size = strcspn(path, "/?");
        int dots = count_dots(path, size);
        more = path[size] == '/';
        if (dots == 0)
            add_escaped(url, path, size + more);
        else if (dots == 2 && url->size > root)
            url->size = (char *)memrchr(url->data, '/', url->size - 1) - url->data + 1;
        path += size;
    }
    add_escaped(url, path, strlen(path));
}

static const char *resolve(struct bytes *url, const char *base, const char *reference) {
    size_t scheme = scheme_length(reference);
    bool https = scheme ? strncasecmp(reference, "https:", 6) == 0 : base && url_is_https(base);
    if (scheme ? !https && strncasecmp(reference, "http:", 5) != 0 : !base)
        return "only http and https are supported";
    reference += scheme;

    if (!base || https != url_is_https(base) || strncmp(reference, "//", 2) == 0) {
        reference += strspn(reference, "/");
        size_t size = strcspn(reference, "/?");
        if (size == 0)
            return "it names no host";
        bytes_add_text(url, https ? "https://" : "http://");
        bytes_add(url, reference, size);
        bytes_add_text(url, "/");
        bool known = base && strncmp(base, url->data, url->size) == 0;
        const char *problem = known ? NULL : normalise_authority(url);
        if (problem)
            return problem;
        reference += size + (reference[size] == '/');
    } else if (*reference == '/') {
        bytes_add(url, base, url_path(base) - base + 1);
        reference++;
    } else if (*reference == '\0' || *reference == '?') {
        bytes_add(url, base, *reference ? strcspn(base, "?") : strlen(base));
    } else {
        bytes_add(url, base, (char *)memrchr(base, '/', strcspn(base, "?")) - base + 1);
    }
    add_path(url, reference);
    return NULL;
}

char *url_resolve(const char *base, const char *reference, const char **problem) {
    struct bytes url = {0};
    char *tidied = tidy(reference);
    const char *failure = resolve(&url, base, tidied);
    free(tidied);
    if (!failure)
        return url.data;
    if (problem)
        *problem = failure;
    free(url.data);
    return NULL;
}
