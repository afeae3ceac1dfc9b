#include "result.h"

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "hash.h"
#include "text.h"
#include "url.h"

struct result *result_copy(const struct result *result) {
    struct result copy = *result;
    const char **strings[] = {
        &copy.record.url, &copy.record.error, &copy.final_url, &copy.content_type,
        &copy.file,       &copy.offered_name, &copy.referrer,  NULL};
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

void result_add_json(struct bytes *lines, const struct result *result) {
    record_open_json(lines, &result->record);
    record_add_string(lines, "final_url", result->final_url);
    record_add_number(lines, "attempts", result->attempts);
    record_add_string(lines, "content_type", result->content_type);
    record_add_string(lines, "file", result->file);
    record_add_string(lines, "offered_name", result->offered_name);
    if (result->crawled) {
        record_add_number(lines, "depth", result->depth);
        record_add_string(lines, "referrer", result->referrer);
    }
    bytes_add_text(lines, "}\n");
}

void result_add_text(struct bytes *lines, const struct result *result) {
    record_add_text(lines, &result->record);
    if (!result->record.ok && result->referrer) {
        char *url = text_printable(result->referrer);
        bytes_printf(lines, "     linked from %s\n", url);
        free(url);
    }
}

uint64_t result_hash(size_t index, const char *url) {
    char *hidden = url_hide_password(url), *printable = text_printable(hidden ? hidden : url);
    uint64_t hash = hash_text(index, printable);
    free(printable);
    free(hidden);
    return hash;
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
        struct stat status;
        const char *name = ok && folder >= 0 ? json_string_value(file) : NULL;
        bool found = name && fstatat(folder, name, &status, 0) == 0 && S_ISREG(status.st_mode);
        past->file = name ? hash_text(0, name) : 0;
        if (!name)
            past->state = ok && folder < 0 ? GOOD : NOT_DONE;
        else
            past->state = !found ? FILE_MISSING : status.st_size == bytes ? GOOD : FILE_RESIZED;
    }
    json_decref(record);
    return valid ? 0 : -EBADMSG;
}

void result_add_migrated(struct bytes *lines, const char *line, size_t size) {
    json_t *record = memchr(line, '@', size) ? json_loadb(line, size, 0, NULL) : NULL;
    bool changed = false;
    for (const char *const *key = (const char *[]){"url", "final_url", NULL}; *key; key++) {
        json_t *value = json_object_get(record, *key);
        char *hidden = json_is_string(value) ? url_hide_password(json_string_value(value)) : NULL;
        if (hidden && strcmp(hidden, json_string_value(value)) != 0)
            changed |= json_string_set(value, hidden) == 0;
        free(hidden);
    }
    if (changed) {
        char *text = json_dumps(record, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12));
        bytes_printf(lines, "%s\n", (char *)checked(text));
        free(text);
    } else {
        bytes_add(lines, line, size);
    }
    json_decref(record);
}

bool result_is_torn(const char *line, size_t size) {
    static const char start[] = "{\"index\":";
    json_error_t error;
    json_t *whole = json_loadb(line, size, 0, &error);
    bool torn = whole ? result_parse(line, size, -1, &(struct past_result){0}) == 0
                      : (size_t)error.position == size;
    json_decref(whole);
    return torn && strncmp(line, start, MIN(size, strlen(start))) == 0;
}
