/* What retry.c and throttle.c agree on: which failures may go away by themselves. */
#ifndef TRANSIENT_H
#define TRANSIENT_H

#include "aw_http.h"

/* The name of a host that has answered is no typo: if it is not found, the network is down. */
static inline bool is_unreachable(int error, bool answered) {
    return error == -ECONNREFUSED || error == -EHOSTUNREACH || error == -ENETUNREACH ||
           (error == -ENXIO && answered);
}

static inline bool is_transient_error(int error, bool answered) {
    return error == -ETIMEDOUT || error == -ECONNRESET || is_unreachable(error, answered);
}

static inline bool is_refusal(int status) {
    return status == 429 || status == 503;
}

static inline bool is_transient_status(int status) {
    return status == 408 || status == 429 || (status >= 502 && status <= 504) ||
           (status >= 520 && status <= 522) || status == 524;
}

#endif
