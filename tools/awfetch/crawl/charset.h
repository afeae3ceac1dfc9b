/* From the bytes of a page to the text of a URL, and back for its query. A charset is named as
 * iconv names it. */
#ifndef CHARSET_H
#define CHARSET_H

#include <iconv.h>
#include <stdbool.h>

#include "bytes.h"

/* The charset that a label means by the Encoding standard, which is often a larger one than it
 * says: iso-8859-1 is windows-1252. The label ends at a quote, space, ">" or semicolon. NULL if it
 * is not known. */
const char *charset_of_label(const char *label);

/* The same for the label that follows `key` and "=" in `text`, as in a Content-Type. */
const char *charset_after(const char *text, const char *key);

/* Starts zeroed, with only `name` set; NULL is UTF-8. */
struct charset {
    const char *name;
    iconv_t decoder, encoder;
};

/* Adds bytes to `out` as UTF-8. Returns how many it took, which is all but a last character that
 * is incomplete. */
size_t charset_decode(struct charset *charset, const char *data, size_t size, struct bytes *out);

/* Adds a URL, in UTF-8, to `out`, with its query in the charset. */
void charset_encode_query(struct charset *charset, const char *url, struct bytes *out);

void charset_close(struct charset *charset);

#endif
