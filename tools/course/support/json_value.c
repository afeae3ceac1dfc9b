#include "json_value.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "fixtures.h"

enum { MAX_DEPTH = 32 };

static bool skip(const char **at, const char *word) {
    bool found = strncmp(*at, word, strlen(word)) == 0;
    *at += found ? strlen(word) : 0;
    return found;
}

static size_t skip_any(const char **at, const char *letters) {
    size_t count = strspn(*at, letters);
    *at += count;
    return count;
}

static bool skip_token(const char **at, const char *token) {
    skip_any(at, " \t\r");
    return skip(at, token);
}

/* `at` is just past the backslash. Returns -1 for what is no escape. */
static int read_escape(const char **at) {
    static const char names[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *name = **at ? strchr(names, **at) : NULL;
    if (name) {
        ++*at;
        return meanings[name - names];
    }
    if (!skip(at, "u") || strspn(*at, "0123456789abcdefABCDEF") < 4)
        return -1;
    long code = strtol(textf("%.4s", *at), NULL, 16);
    *at += 4;
    return code > 0 && code < 128 ? (int)code : '?';
}

static const char *read_string(const char **at) {
    if (!skip_token(at, "\""))
        return NULL;
    char *text = test_alloc(strcspn(*at, "\n") + 1), *end = text;
    while (!skip(at, "\"")) {
        int letter = (unsigned char)*(*at)++;
        if (letter < ' ' || (letter == '\\' && (letter = read_escape(at)) < 0))
            return NULL;
        *end++ = (char)letter;
    }
    return text;
}

static bool read_number(const char **at, struct value *value) {
    static const char digits[] = "0123456789";
    value->number = strtod(*at, NULL);
    skip(at, "-");
    if (!skip(at, "0") && !skip_any(at, digits))
        return false;
    value->type = **at && strchr(".eE", **at) ? REAL : INTEGER;
    if (skip(at, ".") && !skip_any(at, digits))
        return false;
    if (!skip(at, "e") && !skip(at, "E"))
        return true;
    if (!skip(at, "+"))
        skip(at, "-");
    return skip_any(at, digits);
}

static struct value *read_value(const char **at, int depth);

static bool read_members(const char **at, struct value *parent, const char *closer, int depth) {
    if (skip_token(at, closer))
        return true;
    do {
        const char *name = parent->type == OBJECT ? read_string(at) : "";
        if (parent->type == OBJECT &&
            (!name || value_member(parent, name)->type != NO_VALUE || !skip_token(at, ":")))
            return false;
        struct value *member = depth < MAX_DEPTH ? read_value(at, depth + 1) : NULL;
        if (!member)
            return false;
        member->name = name;
        member->next = parent->members;
        parent->members = member;
    } while (skip_token(at, ","));
    return skip(at, closer);
}

static struct value *read_value(const char **at, int depth) {
    struct value *value = test_alloc(sizeof *value);
    value->text = "";
    bool valid = true;
    if (skip_token(at, "null")) {
        value->type = NULL_VALUE;
    } else if (skip(at, "true")) {
        value->type = BOOLEAN;
        value->number = 1;
    } else if (skip(at, "false")) {
        value->type = BOOLEAN;
    } else if (skip(at, "[")) {
        value->type = ARRAY;
        valid = read_members(at, value, "]", depth);
    } else if (skip(at, "{")) {
        value->type = OBJECT;
        valid = read_members(at, value, "}", depth);
    } else if (**at == '"') {
        value->type = STRING;
        value->text = read_string(at);
        valid = value->text;
    } else {
        valid = read_number(at, value);
    }
    return valid ? value : NULL;
}

const struct value *value_parse_line(const char *text) {
    const char *at = text;
    const struct value *value = read_value(&at, 0);
    return value && skip_token(&at, "\n") && is_valid_utf8(text, at - text) ? value : NULL;
}

const struct value *value_member(const struct value *object, const char *name) {
    static const struct value absent = {.text = ""};
    for (const struct value *member = object ? object->members : NULL; member;
         member = member->next)
        if (strcmp(member->name, name) == 0)
            return member;
    return &absent;
}

bool is_valid_utf8(const char *text, size_t size) {
    size_t room = size * sizeof(wchar_t);
    char *wide = test_alloc(room + 1);
    iconv_t converter = iconv_open("WCHAR_T", "UTF-8");
    bool valid = iconv(converter, (char **)&text, &size, &wide, &room) != (size_t)-1;
    iconv_close(converter);
    return valid;
}
