#include "url_list.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

/* What editors and copied web pages leave around a line: besides spaces, tabs and DOS's end-of-file
 * mark, the UTF-8 of a byte order mark, a no-break space and a zero-width space. */
static const char *const padding[] = {" ",        "\t",           "\f", "\x1A", "\xEF\xBB\xBF",
                                      "\xC2\xA0", "\xE2\x80\x8B", NULL};

static const char *const headings[] = {"url", "urls", "uri", "link", "links", "address", NULL};

/* What a list is often saved as, by its first bytes. */
#define PIPE(form, command) "it is " form "; pipe it in: " command " | ... -i -"
static const struct {
    const char *start, *problem;
} other_forms[] = {
    {"\x1F\x8B", PIPE("gzipped", "zcat FILE")},
    {"\x28\xB5\x2F\xFD", PIPE("compressed with zstd", "zstdcat FILE")},
    {"\xFD\x37zXZ", PIPE("compressed with xz", "xzcat FILE")},
    {"BZh9", PIPE("compressed with bzip2", "bzcat FILE")},
    {"PK\x03\x04", "it is a ZIP file or a workbook; unpack it, or save it as CSV"},
    {"{", PIPE("JSON Lines or JSON", "jq -r .url FILE")},
};

/* The size of the padding at the start or the end of some text; 0 if there is none. */
static size_t padding_size(const char *text, size_t size, bool at_end) {
    if (size == 0 || (signed char)text[at_end ? size - 1 : 0] > ' ')
        return 0;
    for (const char *const *pad = padding; *pad; pad++) {
        size_t length = strlen(*pad);
        if (length <= size && memcmp(at_end ? text + size - length : text, *pad, length) == 0)
            return length;
    }
    return 0;
}

char *url_list_trim(char *text) {
    size_t size = strlen(text), pad;
    while ((pad = padding_size(text, size, false))) {
        text += pad;
        size -= pad;
    }
    while ((pad = padding_size(text, size, true)))
        size -= pad;
    text[size] = '\0';
    return text;
}

/* A # straight after a URL starts its fragment; only after a space does it start a comment. */
static void cut_comment(char *text) {
    for (char *mark = text; (mark = strchr(mark, '#')); mark++) {
        if (mark == text || mark[-1] == ' ' || mark[-1] == '\t') {
            *mark = '\0';
            return;
        }
    }
}

static char *unquote(char *text) {
    if (text[0] != '"')
        return text;
    char *closing = strchr(text + 1, '"');
    if (!closing || closing[1])
        return text;
    *closing = '\0';
    return url_list_trim(text + 1);
}

/* Commas and semicolons are at home in a path or a query, but not before one. */
static bool has_columns(const char *text) {
    if (strchr(text, '\t') || (text[0] == '"' && strpbrk(text, ",;")))
        return true;
    size_t plain = strcspn(text, ",;|/?");
    if (text[plain] == '/' && text[plain + 1] == '/')
        plain += 2 + strcspn(text + plain + 2, ",;|/?");
    return text[plain] == ',' || text[plain] == ';' || text[plain] == '|';
}

bool url_list_is_heading(const char *text) {
    for (const char *const *heading = headings; *heading; heading++)
        if (strcasecmp(text, *heading) == 0)
            return true;
    return false;
}

/* Why a file that starts with this line is no list, or NULL. */
static const char *name_other_form(const char *line) {
    for (size_t i = 0; i < sizeof other_forms / sizeof *other_forms; i++)
        if (strncmp(line, other_forms[i].start, strlen(other_forms[i].start)) == 0)
            return other_forms[i].problem;
    bool array = line[0] == '[' && strchr("\"{[", line[1 + strspn(line + 1, " ")]);
    return array ? PIPE("a JSON array", "jq -r '.[] | .url? // .' FILE") : NULL;
}

static int not_a_list(struct url_list *list, const char *problem) {
    list->problem = problem;
    return -EILSEQ;
}

static int end_line(struct url_list *list) {
    bool binary = memchr(list->text, '\0', list->size) != NULL, too_long = list->too_long;
    list->text[list->size] = '\0';
    list->size = 0;
    list->too_long = false;
    list->lines++;

    bool first = !list->begun;
    char *url = url_list_trim(list->text);
    if (first && name_other_form(url))
        return not_a_list(list, name_other_form(url));
    if (first && (binary || strspn(list->text, "\xFE\xFF") >= 2))
        return not_a_list(list, "it is UTF-16 or binary; save it as UTF-8 text");
    cut_comment(url);
    url = unquote(url_list_trim(url));
    if (!binary && !url[strspn(url, ",;")]) /* blank, or a spreadsheet's empty row */
        return 0;
    if (first && url_list_is_heading(url))
        return 0;
    bool columns = has_columns(url);
    if (first && columns)
        return not_a_list(list, "it has several columns; keep only the URLs, one a line");
    list->begun = true;

    const char *problem = too_long  ? "the URL is longer than 64 KiB"
                          : binary  ? "the line holds a NUL byte"
                          : columns ? "the line has several columns"
                                    : NULL;
    return list->on_url(list->arg, url, list->lines, problem);
}

static void append(struct url_list *list, const char *data, size_t size) {
    if (size > URL_LIMIT - list->size) {
        size = URL_LIMIT - list->size;
        list->too_long = true;
    }
    memcpy(list->text + list->size, data, size);
    list->size += size;
}

int url_list_feed(struct url_list *list, const char *data, size_t size) {
    if (list->problem)
        return -EILSEQ;
    if (size == 0)
        return list->size > 0 ? end_line(list) : 0;

    const char *end = data + size;
    while (data < end) {
        const char *stop = data;
        while (stop < end && *stop != '\n' && *stop != '\r')
            stop++;
        append(list, data, (size_t)(stop - data));
        bool ends_crlf = list->after_cr && *data == '\n';
        list->after_cr = stop < end && *stop == '\r';
        if (stop == end)
            break;
        int error = ends_crlf ? 0 : end_line(list);
        if (error)
            return error;
        data = stop + 1;
    }
    /* Something like /dev/zero has no line end to wait for. */
    return !list->begun && list->too_long && memchr(list->text, '\0', list->size) ? end_line(list)
                                                                                  : 0;
}
