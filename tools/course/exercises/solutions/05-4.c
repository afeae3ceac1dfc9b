#include "decoder.h"
#include "generator.h"

#include <ctype.h>
#include <stdlib.h>

struct decoder {
    bookmark place;
    long size, left;
};

struct decoder *decoder_new(void) {
    return calloc(1, sizeof(struct decoder));
}

static int digit_value(int digit) {
    return isdigit(digit) ? digit - '0' : tolower(digit) - 'a' + 10;
}

// The two line ends look alike, but no function can take them over: it could not yield for us.
int decode(struct decoder *self, unsigned char byte) {
    RESUME(&self->place) {
        for (;;) {
            if (!isxdigit(byte))
                return MALFORMED;
            for (self->size = 0; isxdigit(byte);) {
                self->size = self->size * 16 + digit_value(byte);
                YIELD(&self->place, MORE);
            }
            if (byte != '\r')
                return MALFORMED;
            YIELD(&self->place, MORE);
            if (byte != '\n')
                return MALFORMED;
            YIELD(&self->place, MORE);

            for (self->left = self->size; self->left > 0; self->left--)
                YIELD(&self->place, byte);

            if (byte != '\r')
                return MALFORMED;
            YIELD(&self->place, MORE);
            if (byte != '\n')
                return MALFORMED;
            if (self->size == 0)
                break;
            YIELD(&self->place, MORE);
        }
    }
    return END;
}
