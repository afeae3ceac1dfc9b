/* From the bytes of a page to the text of a URL, and back for its query. */
#ifndef CHARSET_H
#define CHARSET_H

#include <iconv.h>
#include <stdbool.h>

#include "bytes.h"

/* Starts zeroed, which is UTF-8. */
struct charset {
    const char *name; /* as iconv names it; NULL until it is known */
    bool transcoding; /* the tokenizer cannot read it, so the whole page is converted */
    iconv_t decoder, encoder;
    struct bytes unread, text; /* the first bytes of a character; the last result */
};

/* A byte order mark at the `start` of a body comes first, then its Content-Type. */
void charset_sniff(struct charset *charset, const char *start, const char *content_type, bool xml);

/* Then the first label that the body itself gives, after `key` and "=" unless that is NULL. */
void charset_declare(struct charset *charset, const char *text, const char *key);

/* The first gives a piece of the body as the tokenizer can read it, and updates *size. The second
 * gives a value from there as UTF-8. Each result lasts until the next call. */
const char *charset_transcode(struct charset *charset, const char *data, size_t *size);
char *charset_decode(struct charset *charset, char *value);

/* A URL, given in UTF-8, with its query in the charset. The caller frees it. NULL if the same. */
char *charset_encode_query(struct charset *charset, const char *url);

void charset_close(struct charset *charset);

#endif
