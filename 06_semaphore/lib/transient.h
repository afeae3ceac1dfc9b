/* What retry.c and throttle.c agree on: which failures may go away by themselves. */
#ifndef TRANSIENT_H
#define TRANSIENT_H

#include "aw_http.h"

static inline bool is_unreachable(int error) {
    return error == -ECONNREFUSED || error == -EHOSTUNREACH || error == -ENETUNREACH;
}

static inline bool is_transient_error(int error) {
    return error == -ETIMEDOUT || error == -ECONNRESET || is_unreachable(error);
}

static inline bool is_refusal(int status) {
    return status == 429 || status == 503;
}

static inline bool is_transient_status(int status) {
    return status == 408 || status == 429 || (status >= 502 && status <= 504) ||
           (status >= 520 && status <= 522) || status == 524;
}

#endif
