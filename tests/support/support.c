#include "support.h"

#include <criterion/criterion.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

/* The fixtures end a test through these two, which the course's harness has its own of. */
void check_fail(const char *format, ...) {
    char message[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    cr_assert_fail("%s", message);
    abort();
}

void check_skip(const char *reason) {
    SKIP(reason);
    abort();
}

static void free_json(void *value) {
    json_decref(value);
}

json_t *json_lines(const char *text) {
    json_t *values = json_array();
    at_test_end(free_json, values);
    while (*text) {
        int length = (int)strcspn(text, "\n");
        json_error_t error;
        json_t *value = json_loadb(text, length, JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &error);
        if (!value || !text[length])
            cr_assert_fail("expected a whole line of JSON (%s), but got: %.*s",
                           value ? "the newline is missing" : error.text, length, text);
        json_array_append_new(values, value);
        text += length + 1;
    }
    return values;
}
