/* Pieces of a header line, read where they lie. */
#ifndef SPAN_H
#define SPAN_H

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

/* It has no NUL at its end. */
struct span {
    const char *data;
    size_t size;
};

static inline struct span after(struct span span, size_t count) {
    return (struct span){span.data + count, span.size - count};
}

static inline struct span trim(struct span span) {
    while (span.size > 0 && isblank((unsigned char)span.data[0]))
        span = after(span, 1);
    while (span.size > 0 && isblank((unsigned char)span.data[span.size - 1]))
        span.size--;
    return span;
}

/* Returns what comes before the first `separator`, and leaves in *rest what follows it. */
static inline struct span split(struct span *rest, char separator) {
    const char *found = memchr(rest->data, separator, rest->size);
    struct span first = {rest->data, found ? (size_t)(found - rest->data) : rest->size};
    *rest = after(*rest, found ? first.size + 1 : first.size);
    return first;
}

static inline bool equals(struct span span, const char *word) {
    return span.size == strlen(word) && strncasecmp(span.data, word, span.size) == 0;
}

/* The length of the name that `text` starts with: a token, in the words of RFC 9110. */
static inline size_t token_length(const char *text) {
    return strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                        "!#$%&'*+-.^_`|~");
}

/* Whether text is "Name: value", on one line. */
static inline bool is_header(const char *text) {
    size_t name = token_length(text);
    return name > 0 && text[name] == ':' && !strpbrk(text, "\r\n");
}

static inline bool to_number(struct span digits, int base, uint64_t *number) {
    *number = 0;
    for (size_t i = 0; i < digits.size; i++) {
        int byte = (unsigned char)digits.data[i];
        int digit = isdigit(byte) ? byte - '0' : isxdigit(byte) ? (byte & 7) + 9 : base;
        if (digit >= base || *number > UINT64_MAX / 16)
            return false;
        *number = *number * (uint64_t)base + (uint64_t)digit;
    }
    return digits.size > 0;
}

#endif
