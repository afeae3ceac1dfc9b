/* The headers that say where a response's body ends (RFC 9112, 6.3). Where they leave any doubt,
 * the response fails. libcurl would believe one of two lengths, and hand over a body that is still
 * compressed for transfer, so its users check here too. */
#ifndef FRAMING_H
#define FRAMING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "prefix.h"

/* The problem with a part of the body, when no Range header asked for one. */
#define UNEXPECTED_PARTIAL_RESPONSE "unexpected partial response (206)"

/* Zero it for each response. */
struct framing {
    bool chunked, sized;
    uint64_t length;     /* if sized */
    const char *problem; /* after a failure; a constant */

    /* Private. */
    enum { FRAMING_OTHER, FRAMING_LENGTH, FRAMING_CODING } field;
    bool has_length;
};

/* Takes each header line, with or without its line break, and last the empty one. Returns 0,
 * -EPROTO for a bad Content-Length, or -EBADMSG for a Transfer-Encoding other than chunked. */
int framing_read(struct framing *framing, const char *line, size_t size);

#endif
