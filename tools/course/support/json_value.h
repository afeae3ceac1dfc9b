/* Reads JSON, so that checking a program needs no library but libc. */
#ifndef JSON_VALUE_H
#define JSON_VALUE_H

#include <stdbool.h>
#include <stddef.h>

struct value {
    enum { NO_VALUE, NULL_VALUE, BOOLEAN, INTEGER, REAL, STRING, ARRAY, OBJECT } type;
    double number;    /* 1 for true */
    const char *text; /* of a string, where an escape beyond ASCII becomes "?"; otherwise "" */
    /* Private. */
    const char *name;
    struct value *members, *next;
};

/* The value on the first line of `text`, which lasts until the check ends. NULL if that line is not
 * strict JSON, or has no newline. */
const struct value *value_parse_line(const char *text);
/* Never NULL: a member that is absent has the type NO_VALUE. */
const struct value *value_member(const struct value *object, const char *name);

bool is_valid_utf8(const char *text, size_t size);

#endif
