#include "framing.h"

#include <errno.h>

#include "span.h"

static int bad_length(struct framing *framing) {
    framing->problem = "the response has a bad Content-Length";
    return -EPROTO;
}

/* A proxy may have joined repeats of the header: "5, 5". */
static int read_lengths(struct framing *framing, struct span value) {
    while (value.size > 0) {
        uint64_t length;
        if (!to_number(trim(split(&value, ',')), 10, &length) ||
            (framing->sized && length != framing->length))
            return bad_length(framing);
        framing->sized = true;
        framing->length = length;
    }
    return 0;
}

static int read_coding(struct framing *framing, struct span value) {
    if (value.size == 0 || equals(value, "identity"))
        return 0;
    if (framing->chunked || !equals(value, "chunked")) {
        framing->problem = "the response has a Transfer-Encoding other than chunked";
        return -EBADMSG;
    }
    framing->chunked = true;
    return 0;
}

int framing_read(struct framing *framing, const char *line, size_t size) {
    while (size > 0 && (line[size - 1] == '\n' || line[size - 1] == '\r'))
        size--;
    if (size == 0)
        return framing->has_length && !framing->sized ? bad_length(framing) : 0;
    struct span value = {line, size};
    if (!isblank((unsigned char)line[0])) { /* or else it continues the line before */
        struct span name = split(&value, ':');
        framing->field = equals(name, "Content-Length")      ? FRAMING_LENGTH
                         : equals(name, "Transfer-Encoding") ? FRAMING_CODING
                                                             : FRAMING_OTHER;
        framing->has_length |= framing->field == FRAMING_LENGTH;
    }
    if (framing->field == FRAMING_LENGTH)
        return read_lengths(framing, trim(value));
    return framing->field == FRAMING_CODING ? read_coding(framing, trim(value)) : 0;
}
