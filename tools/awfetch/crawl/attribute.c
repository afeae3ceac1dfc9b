#include "attribute.h"

#include <ctype.h>
#include <gumbo.h>
#include <stdlib.h>

/* Nearly every ampersand is "&amp;", or starts "&name=", which is no reference. */
static bool has_rare_reference(const char *value) {
    while ((value = strchr(value, '&'))) {
        const char *name = ++value;
        while (isalnum((unsigned char)*value))
            value++;
        if (*name == '#' || (value > name && *value != '=' && strncmp(name, "amp;", 4) != 0))
            return true;
    }
    return false;
}

void add_replacing(struct bytes *out, const char *text, const char *old, const char *new) {
    for (const char *at; (at = strstr(text, old)); text = at + strlen(old)) {
        bytes_add(out, text, at - text);
        bytes_add_text(out, new);
    }
    bytes_add_text(out, text);
}

/* Gumbo knows the 2,231 names, but decodes them only in a page. So it gets a page of one tag. */
void attribute_decode(const char *value, struct bytes *out) {
    if (!has_rare_reference(value)) {
        add_replacing(out, value, "&amp;", "&");
        return;
    }
    struct bytes page = {0};
    bytes_add_text(&page, "<html a=\"");
    add_replacing(&page, value, "\"", "&quot;");
    bytes_add_text(&page, "\">");
    GumboOptions options = kGumboDefaultOptions;
    options.max_errors = 0;
    GumboOutput *parsed = gumbo_parse_with_options(&options, page.data, page.size);
    const GumboAttribute *decoded = gumbo_get_attribute(&parsed->root->v.element.attributes, "a");
    bytes_add_text(out, decoded ? decoded->value : "");
    gumbo_destroy_output(&options, parsed);
    free(page.data);
}

/* A URL may hold commas. It ends at a space, and a descriptor such as "2x" may follow. */
char *attribute_next_candidate(char **rest) {
    char *url = *rest + strspn(*rest, SPACES ","), *end = url + strcspn(url, SPACES), *at = end;
    if (end == url)
        return NULL;
    while (end[-1] == ',')
        end--;
    if (end == at)
        while (*(at += strcspn(at, ",(")) == '(')
            at += strcspn(at, ")");
    *rest = at + (*at != '\0');
    *end = '\0';
    return url;
}

static char *skip_spaces(char *text) {
    return text + strspn(text, SPACES);
}

char *attribute_refresh_url(char *value, long *seconds) {
    char *number = skip_spaces(value), *at = number + strspn(number, "0123456789.");
    if (at == number || !strchr(SPACES ";,", *at))
        return NULL;
    *seconds = strtol(number, NULL, 10);
    at = skip_spaces(at);
    at = skip_spaces(at + (*at == ';' || *at == ','));
    if (starts_with(at, "url") && *skip_spaces(at + 3) == '=')
        at = skip_spaces(skip_spaces(at + 3) + 1);
    if (*at == '"' || *at == '\'') {
        *strchrnul(at + 1, *at) = '\0';
        at++;
    }
    return *at ? at : NULL;
}

bool attribute_has_word(const char *value, const char *words) {
    while (value && *(value += strspn(value, SPACES ",;"))) {
        char word[32] = " ";
        size_t size = strcspn(value, SPACES ",;");
        for (size_t i = 0; i <= size && i < sizeof word - 2; i++)
            word[i + 1] = i < size ? (char)tolower((unsigned char)value[i]) : ' ';
        if (size < sizeof word - 2 && strstr(words, word))
            return true;
        value += size;
    }
    return false;
}
