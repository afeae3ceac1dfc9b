/* One URL's result, and its line in the results file. docs/awfetch.md has the format. */
#ifndef RESULT_H
#define RESULT_H

#include "bytes.h"
#include "record.h"
#include "trace.h"

/* A string that does not apply is NULL. */
struct result {
    struct record record; /* the fields that every fetch program has */
    const char *final_url, *content_type, *file, *offered_name;
    unsigned attempts;
    int error;    /* for the summary, which groups failures by it */
    bool crawled; /* it has the next two fields */
    unsigned depth;
    const char *referrer;
    double marks[MARK_COUNT]; /* for --trace; all 0 if it was never queued */
};

/* A copy, strings and all, in one block that the caller frees. */
struct result *result_copy(const struct result *result);

/* Each adds one line, which is safe for a terminal. */
void result_add_json(struct bytes *lines, const struct result *result);
void result_add_text(struct bytes *lines, const struct result *result);

/* What --resume needs of a line. */
struct past_result {
    size_t index;
    uint64_t hash; /* result_hash of its index and URL */
    uint64_t file; /* the hash of its file's name, or 0 */
    /* GOOD is ok and, if there is a folder, saved there at its size. */
    enum { GOOD, NOT_DONE, FILE_MISSING, FILE_RESIZED } state;
};

/* Reads a line without its newline. `folder` is that of --output, or -1. Returns 0, or -EBADMSG if
 * it is no record. */
int result_parse(const char *line, size_t size, int folder, struct past_result *past);

/* Adds a line that result_parse accepted, with its newline, hiding the passwords that version 1 of
 * the format kept. */
void result_add_migrated(struct bytes *lines, const char *line, size_t size);

/* Whether a line is the start of a record, as a sudden end may leave it. */
bool result_is_torn(const char *line, size_t size);

/* The same for a URL in the list as for its record, where it is escaped and has no password. */
uint64_t result_hash(size_t index, const char *url);

#endif
