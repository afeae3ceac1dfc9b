#include "table.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "csv.h"

#define SEPARATORS ",;\t|"

enum { MAX_HEAD_LINES = 50, MAX_ROW_SIZE = 4 << 20 };

/* A line that may be the heading, read with one separator. */
struct heading {
    size_t start, line; /* its offset in the file, and how many lines are above it */
    char separator;
    size_t column, columns;
    int rank;  /* of that column's name */
    bool tied; /* another column's name is as good */
};

struct table {
    enum { UNDECIDED, PLAIN, COLUMNS } kind;
    struct bytes head; /* what has been read while undecided */
    size_t scanned, lines, row_line;
    bool after_cr;
    struct heading heading;
    char *name; /* of the column of URLs, once the heading has been read as a row */
    struct csv csv;
    char problem[200];
    struct url_list list;
};

/* How surely a column of this name holds the URLs; 0 if not at all. */
static int rank_name(const char *name) {
    size_t size = strlen(name);
    if (strcasecmp(name, "url") == 0 || strcasecmp(name, "urls") == 0)
        return 4;
    if (size > 3 && strcasecmp(name + size - 3, "url") == 0 && !strchr(name, '/') &&
        (!isalpha((unsigned char)name[size - 4]) || name[size - 3] == 'U'))
        return 3; /* image_url, imageUrl, Page URL */
    return url_list_is_heading(name) ? 1 + (strcasecmp(name, "address") != 0) : 0;
}

static bool looks_like_url(const char *text) {
    size_t word = strcspn(text, " " SEPARATORS);
    return text[0] != '#' && (memchr(text, '.', word) || memchr(text, ':', word)) &&
           (!text[word] || memchr(text, '/', word));
}

/* The next cell of a row, trimmed, or NULL. *at starts as 0. */
static const char *next_cell(struct csv *csv, size_t *at) {
    if (*at == csv->cells.size)
        return NULL;
    char *cell = csv->cells.data + *at;
    *at += strlen(cell) + 1;
    return url_list_trim(cell);
}

/* Reads one line by itself. Returns whether it leaves a quote open. */
static bool split_line(struct csv *csv, const char *line, char separator) {
    *csv = (struct csv){separator, .skip_spaces = true, .cells = csv->cells};
    for (; *line; line++)
        csv_add(csv, *line);
    bool open = csv->state == QUOTED;
    csv->state = open ? UNQUOTED : csv->state;
    csv_add(csv, '\n');
    return open;
}

/* Among names that are as good, the lowest line wins, since a title stands above the heading. */
static void consider_heading(struct table *table, const char *line, size_t start, char separator) {
    struct heading heading = {start, table->lines, separator, .rank = 0}, *best = &table->heading;
    split_line(&table->csv, line, separator);
    size_t at = 0;
    for (const char *cell; (cell = next_cell(&table->csv, &at)); heading.columns++) {
        int rank = rank_name(cell);
        heading.tied = rank == heading.rank || (rank < heading.rank && heading.tied);
        if (rank > heading.rank) {
            heading.rank = rank;
            heading.column = heading.columns;
        }
    }
    bool fits = heading.columns > 1 || (heading.rank != 3 && !strpbrk(line, SEPARATORS));
    if (fits && heading.rank > 0 &&
        (heading.rank > best->rank || (heading.rank == best->rank && start > best->start)))
        *best = heading;
}

/* Whether a line is data, so that any heading is above it. */
static bool is_data(struct table *table, const char *line) {
    const struct heading *heading = &table->heading;
    if (looks_like_url(line) && (strchr(line, '/') || !strcasestr(line, ".csv")))
        return true;
    if (heading->columns < 2)
        return heading->rank && strstr(line, "://");
    bool data = split_line(&table->csv, line, heading->separator) || strstr(line, "://");
    size_t at = 0, column = 0;
    for (const char *cell; (cell = next_cell(&table->csv, &at)); column++)
        data |= column == heading->column && looks_like_url(cell);
    return data;
}

/* Looks at the whole lines that have come. Returns whether it has seen enough to decide. */
static bool scan_head(struct table *table) {
    const struct bytes *head = &table->head;
    for (bool data = false; !data && table->lines < MAX_HEAD_LINES;) {
        const char *start = head->data + table->scanned;
        start += strncmp(start, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
        size_t size = strcspn(start, "\r\n"), offset = start - head->data;
        if (!start[size]) /* a line that is unfinished, or holds a NUL */
            return offset + size < head->size || head->size > URL_LIMIT;
        char *line = checked(strndup(start, size));
        const char *text = line + strspn(line, " ");
        bool comment = text[0] == '#' && !strchr(SEPARATORS, text[1]);
        data = (!comment || table->heading.columns > 1) && is_data(table, text);
        for (const char *separator = SEPARATORS; !comment && !data && *separator; separator++)
            consider_heading(table, line, offset, *separator);
        free(line);
        table->lines += !(size == 0 && *start == '\n' && offset && start[-1] == '\r');
        table->scanned = offset + size + 1;
    }
    return true;
}

/* Every row counts but an empty one, a heading, and a comment, which has no URL. */
static int take_row(struct table *table) {
    struct heading *heading = &table->heading;
    const char *url = "";
    bool filled = false, comment = false, too_wide = false;
    size_t at = 0, column = 0;
    for (const char *cell; (cell = next_cell(&table->csv, &at)); column++) {
        url = column == heading->column ? cell : url;
        comment |= column == 0 && cell[0] == '#';
        filled |= cell[0] != '\0';
        too_wide |= cell[0] && column >= heading->columns;
    }
    if (!table->name) {
        table->name = checked(strdup(url));
        heading->columns = column;
    }
    if (!filled || strcasecmp(url, table->name) == 0 || (comment && !looks_like_url(url)))
        return 0;
    const char *problem = too_wide                  ? "the row has more columns than the heading"
                          : !url[0]                 ? "the row has no URL"
                          : strlen(url) > URL_LIMIT ? "the URL is longer than 64 KiB"
                                                    : NULL;
    return table->list.on_url(table->list.arg, url, table->row_line, problem);
}

static int reject_row(struct table *table) {
    snprintf(table->problem, sizeof table->problem,
             "the row at line %zu has a quote that is not closed, or is over 4 MiB",
             table->row_line);
    return -EILSEQ;
}

static int feed_rows(struct table *table, const char *data, size_t size) {
    struct csv *csv = &table->csv;
    if (size == 0)
        return csv->state == ROW_START ? 0
               : csv_add(csv, '\n')    ? take_row(table)
                                       : reject_row(table);
    int error = 0;
    for (const char *end = data + size; data < end && !error; data++) {
        bool ends_crlf = table->after_cr && *data == '\n';
        table->after_cr = *data == '\r';
        if (ends_crlf)
            continue;
        char byte = *data == '\r' ? '\n' : *data;
        if (csv->state == ROW_START)
            table->row_line = table->lines + 1;
        table->lines += byte == '\n';
        if (csv_add(csv, byte))
            error = take_row(table);
        else if (csv->malformed || csv->cells.size > MAX_ROW_SIZE)
            error = reject_row(table);
    }
    return error;
}

static int feed_decided(struct table *table, const char *data, size_t size) {
    if (table->kind == COLUMNS)
        return feed_rows(table, data, size);
    int error = url_list_feed(&table->list, data, size);
    if (table->list.problem)
        snprintf(table->problem, sizeof table->problem, "%s%s", table->list.problem,
                 strstr(table->list.problem, "columns") ? ", or head their column with url" : "");
    return error;
}

/* Reads the head again from the heading on, which leaves out any title. Spaces after a separator
 * are part of the cell, unless the heading has them too. */
static int decide(struct table *table) {
    const struct heading *heading = &table->heading;
    if (heading->tied && heading->rank) {
        snprintf(table->problem, sizeof table->problem,
                 "line %zu names several columns of URLs; call just one of them url",
                 heading->line + 1);
        return -EILSEQ;
    }
    const char *start = table->head.data + heading->start;
    bool spaced = memmem(start, strcspn(start, "\r\n"), (char[]){heading->separator, ' '}, 2);
    table->kind = heading->columns > 1 ? COLUMNS : PLAIN;
    table->lines = table->list.lines = heading->line;
    table->csv = (struct csv){heading->separator, spaced, .cells = table->csv.cells};
    return feed_decided(table, start, table->head.size - heading->start);
}

int table_feed(struct table *table, const char *data, size_t size) {
    if (table->kind != UNDECIDED)
        return feed_decided(table, data, size);
    bytes_add(&table->head, size ? data : "\n", size ? size : 1);
    if (!scan_head(table) && size > 0)
        return 0;
    int error = decide(table);
    return error || size > 0 ? error : feed_decided(table, data, 0);
}

const char *table_problem(const struct table *table) {
    return table->problem;
}

struct table *table_open(url_list_fn *on_url, void *arg, bool never_table) {
    struct table *table = checked(calloc(1, sizeof *table));
    table->kind = never_table ? PLAIN : UNDECIDED;
    table->list.on_url = on_url;
    table->list.arg = arg;
    return table;
}

void table_close(struct table *table) {
    free(table->csv.cells.data);
    free(table->head.data);
    free(table->name);
    free(table);
}
