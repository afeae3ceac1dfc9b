/* What became of one URL, and that as a line of the results file. docs/awfetch.md has the format.
 */
#ifndef RESULT_H
#define RESULT_H

#include "bytes.h"
#include "record.h"

/* A string that does not apply is NULL. */
struct result {
    struct record record; /* the fields that every fetch program has */
    const char *final_url, *content_type, *file;
    unsigned attempts;
    bool crawled;
    size_t depth;
    const char *referrer;
    int error; /* for the summary, which groups failures by it */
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
    bool good;     /* ok, and its body is in the folder if there is one */
};

/* Reads a line without its newline. `folder` is that of --output, or -1. Returns 0, or -EBADMSG if
 * it is no record. */
int result_parse(const char *line, size_t size, int folder, struct past_result *past);

/* Whether a line is the start of a record, as a sudden end may leave it. */
bool result_is_torn(const char *line, size_t size);

/* The same for a URL in the list as for its record, where it may be escaped. */
uint64_t result_hash(size_t index, const char *url);

#endif
