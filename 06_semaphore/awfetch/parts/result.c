#include "result.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "text.h"

#define OPENING "{\"index\":"

struct result *result_copy(const struct result *result) {
    struct result copy = *result;
    const char **strings[] = {&copy.record.url,
                              &copy.record.error,
                              &copy.final_url,
                              &copy.content_type,
                              &copy.file,
                              &copy.referrer,
                              NULL};
    size_t size = sizeof copy;
    for (const char ***string = strings; *string; string++)
        size += **string ? strlen(**string) + 1 : 0;
    struct result *block = checked(malloc(size));
    char *end = (char *)(block + 1);
    for (const char ***string = strings; *string; string++) {
        if (**string) {
            size = strlen(**string) + 1;
            **string = memcpy(end, **string, size);
            end += size;
        }
    }
    *block = copy;
    return block;
}

/* Building a Jansson object for each record would add a fifth to the cost of a request. So the
 * fixed frame is written here, and Jansson gets each string that has anything to escape. */
static void add_string(struct bytes *line, const char *key, const char *text) {
    bytes_add_text(line, key);
    if (!text) {
        bytes_add_text(line, "null");
        return;
    }
    const char *end = text;
    while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
        end++;
    if (!*end) {
        bytes_add(line, "\"", 1);
        bytes_add(line, text, end - text);
        bytes_add(line, "\"", 1);
        return;
    }
    json_t *string = checked(record_string(text));
    char *json = checked(json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII));
    for (char *rest = json; rest;) { /* Jansson leaves DEL as it is */
        bytes_add_text(line, strsep(&rest, "\x7f"));
        bytes_add_text(line, rest ? "\\u007F" : "");
    }
    free(json);
    json_decref(string);
}

static void add_number(struct bytes *line, const char *key, uint64_t number, int least_digits) {
    char digits[20], *end = digits + sizeof digits, *first = end;
    for (; number || end - first < least_digits; number /= 10)
        *--first = '0' + number % 10;
    bytes_add_text(line, key);
    bytes_add(line, first, end - first);
}

void result_add_json(struct bytes *lines, const struct result *result) {
    const struct record *record = &result->record;
    uint64_t microseconds = record->seconds * 1e6;
    add_number(lines, OPENING, record->index, 1);
    add_string(lines, ",\"url\":", record->url);
    bytes_add_text(lines, record->ok ? ",\"ok\":true" : ",\"ok\":false");
    add_number(lines, ",\"status\":", record->status, 1);
    add_number(lines, ",\"bytes\":", record->bytes, 1);
    add_number(lines, ",\"seconds\":", microseconds / 1000000, 1);
    add_number(lines, ".", microseconds % 1000000, 6);
    add_string(lines, ",\"error\":", record->error);
    add_string(lines, ",\"final_url\":", result->final_url);
    add_number(lines, ",\"attempts\":", result->attempts, 1);
    add_string(lines, ",\"content_type\":", result->content_type);
    add_string(lines, ",\"file\":", result->file);
    if (result->crawled) {
        add_number(lines, ",\"depth\":", result->depth, 1);
        add_string(lines, ",\"referrer\":", result->referrer);
    }
    bytes_add_text(lines, "}\n");
}

void result_add_text(struct bytes *lines, const struct result *result) {
    char *line = checked(record_text_line(&result->record));
    bytes_add_text(lines, line);
    free(line);
    if (!result->record.ok && result->referrer) {
        char *referrer = checked(text_printable(result->referrer));
        bytes_printf(lines, "     linked from %s\n", referrer);
        free(referrer);
    }
}

uint64_t result_hash(size_t index, const char *url) {
    char *printable = checked(text_printable(url));
    uint64_t hash = hash_text(index, printable);
    free(printable);
    return hash;
}

static bool is_saved(int folder, const char *file, json_int_t size) {
    struct stat status;
    return file && fstatat(folder, file, &status, 0) == 0 && S_ISREG(status.st_mode) &&
           status.st_size == size;
}

int result_parse(const char *line, size_t size, int folder, struct past_result *past) {
    json_t *record = json_loadb(line, size, 0, NULL), *file;
    json_int_t index, bytes;
    const char *url;
    int ok;
    bool valid = record &&
                 json_unpack(record, "{sI ss sb sI so}", "index", &index, "url", &url, "ok", &ok,
                             "bytes", &bytes, "file", &file) == 0 &&
                 index >= 0;
    if (valid) {
        past->index = index;
        past->hash = result_hash(index, url);
        past->good = ok && (folder < 0 || is_saved(folder, json_string_value(file), bytes));
    }
    json_decref(record);
    return valid ? 0 : -EBADMSG;
}

bool result_is_torn(const char *line, size_t size) {
    return strncmp(line, OPENING, size < strlen(OPENING) ? size : strlen(OPENING)) == 0;
}
