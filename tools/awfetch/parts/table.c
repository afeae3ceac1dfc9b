#include "table.h"

#include <csv.h>
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "bytes.h"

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
    size_t scanned;
    struct heading heading;
    struct csv_parser csv;
    /* The row being read. */
    struct bytes cell;
    size_t lines, row_line, row_size, column;
    bool filled, comment, too_wide, after_cr;
    int error;
    char problem[160];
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

static void rank_field(void *field, size_t size, void *arg) {
    (void)size;
    struct heading *heading = arg;
    int rank = rank_name(url_list_trim(field));
    heading->tied = rank == heading->rank || (rank < heading->rank && heading->tied);
    if (rank > heading->rank) {
        heading->rank = rank;
        heading->column = heading->columns;
    }
    heading->columns++;
}

/* Among names that are as good, the lowest line wins, since a title stands above the heading. */
static void consider_heading(struct table *table, const char *line, size_t start) {
    for (const char *separator = ",;\t|"; *separator; separator++) {
        struct heading heading = {start, table->lines, *separator, .rank = 0};
        struct csv_parser csv;
        csv_init(&csv, CSV_APPEND_NULL);
        csv_set_delim(&csv, *separator);
        csv_parse(&csv, line, strlen(line), rank_field, NULL, &heading);
        csv_fini(&csv, rank_field, NULL, &heading);
        csv_free(&csv);
        const struct heading *best = &table->heading;
        bool fits = heading.columns > 1 || (heading.rank != 3 && !strpbrk(line, ",;\t|"));
        if (fits && heading.rank > 0 &&
            (heading.rank > best->rank || (heading.rank == best->rank && start > best->start)))
            table->heading = heading;
    }
}

/* Whether a line is data, so that any heading is above it. */
static bool is_data(const struct table *table, const char *line) {
    size_t word = strcspn(line, " ,;\t|");
    bool starts_with_url =
        memchr(line, '/', word) && (memchr(line, '.', word) || memchr(line, ':', word));
    bool bare_host = !line[word] && strchr(line, '.') && !strcasestr(line, ".csv");
    return starts_with_url || bare_host || (table->heading.rank && strstr(line, "://"));
}

/* Looks at the whole lines that have come. Returns whether it has seen enough to decide. */
static bool scan_head(struct table *table) {
    const struct bytes *head = &table->head;
    while (table->lines < MAX_HEAD_LINES) {
        const char *start = head->data + table->scanned;
        size_t size = strcspn(start, "\r\n");
        if (!start[size]) /* a line that is unfinished, or holds a NUL */
            return table->scanned + strlen(start) < head->size || head->size > URL_LIMIT;
        char *copy = checked(strndup(start, size)), *line = url_list_trim(copy);
        bool comment = line[0] == '#' && !strchr(",;\t|", line[1]);
        bool data = !comment && is_data(table, line);
        if (!comment && !data) {
            memcpy(copy, start, size); /* untrimmed, since a tab at either end is a column */
            copy[size] = '\0';
            consider_heading(table, copy + (strncmp(copy, "\xEF\xBB\xBF", 3) ? 0 : 3),
                             table->scanned);
        }
        free(copy);
        if (data)
            return true;
        bool ends_crlf = size == 0 && *start == '\n' && table->scanned && start[-1] == '\r';
        table->lines += !ends_crlf;
        table->scanned += size + 1;
    }
    return true;
}

static void take_field(void *field, size_t size, void *arg) {
    struct table *table = arg;
    bool binary = memchr(field, '\0', size) != NULL;
    const char *text = url_list_trim(field);
    if (table->column == table->heading.column)
        bytes_add(&table->cell, text, binary ? 0 : strlen(text));
    table->comment |= table->column == 0 && text[0] == '#';
    table->filled |= text[0] != '\0';
    table->too_wide |= text[0] && table->column >= table->heading.columns;
    table->column++;
}

static void take_row(int terminator, void *arg) {
    (void)terminator;
    struct table *table = arg;
    bytes_add(&table->cell, "", 0);
    const char *url = table->cell.data;
    const char *problem = table->too_wide ? "the row has more columns than the heading"
                          : !url[0]       ? "the row has no URL"
                          : table->cell.size > URL_LIMIT ? "the URL is longer than 64 KiB"
                                                         : NULL;
    bool skipped = !table->filled || table->row_line == table->heading.line + 1 ||
                   (table->comment && (!table->heading.column || !strstr(url, "://"))) ||
                   rank_name(url) == table->heading.rank;
    if (!skipped && !table->error)
        table->error = table->list.on_url(table->list.arg, url, table->row_line, problem);
    table->cell.size = table->column = table->row_size = 0;
    table->filled = table->comment = table->too_wide = false;
}

static int refuse_row(struct table *table) {
    snprintf(table->problem, sizeof table->problem,
             "the row at line %zu has a quote that is not closed, or is over 4 MiB",
             table->row_line);
    return -EILSEQ;
}

/* A line at a time, to count them. A stray quote is harmless within a line, but must not swallow
 * the rows below it, so a row of several lines is held to the rules of RFC 4180. */
static int feed_rows(struct table *table, const char *data, size_t size) {
    if (size == 0) {
        csv_set_opts(&table->csv, CSV_APPEND_NULL | CSV_STRICT | CSV_STRICT_FINI);
        return csv_fini(&table->csv, take_field, take_row, table) ? refuse_row(table)
                                                                  : table->error;
    }
    for (const char *end = data + size, *stop; data < end && !table->error; data = stop) {
        for (stop = data; stop < end && *stop != '\n' && *stop != '\r';)
            stop++;
        bool ends_line = stop < end && !(table->after_cr && *data == '\n');
        table->after_cr = stop < end && *stop == '\r';
        if (table->row_size == 0)
            table->row_line = table->lines + 1;
        table->row_size += stop - data;
        stop += stop < end;
        bool continued = table->row_line <= table->lines;
        csv_set_opts(&table->csv, CSV_APPEND_NULL | CSV_REPALL_NL | (continued ? CSV_STRICT : 0));
        size_t length = stop - data;
        if (table->row_size > MAX_ROW_SIZE ||
            csv_parse(&table->csv, data, length, take_field, take_row, table) != length)
            return refuse_row(table);
        table->lines += ends_line;
    }
    return table->error;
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

/* Reads the head again from the heading on, which leaves out any title. */
static int decide(struct table *table) {
    const struct heading *heading = &table->heading;
    if (heading->tied && heading->rank) {
        snprintf(table->problem, sizeof table->problem,
                 "line %zu names several columns of URLs; call just one of them url",
                 heading->line + 1);
        return -EILSEQ;
    }
    table->kind = heading->columns > 1 ? COLUMNS : PLAIN;
    table->lines = table->list.lines = heading->line;
    csv_set_delim(&table->csv, heading->separator);
    size_t size = table->head.size - heading->start;
    return size ? feed_decided(table, table->head.data + heading->start, size) : 0;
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
    csv_init(&table->csv, 0);
    csv_set_blk_size(&table->csv, URL_LIMIT);
    return table;
}

void table_close(struct table *table) {
    csv_free(&table->csv);
    free(table->head.data);
    free(table->cell.data);
    free(table);
}
