/* What the HTTP client needs of the driver, beyond aw_curl.h. */
#ifndef CURL_DRIVER_H
#define CURL_DRIVER_H

#include "aw_curl.h"

/* For a write callback that returns CURL_WRITEFUNC_PAUSE. Unpausing takes effect next turn. */
void aw_curl_pause(aw_curl *driver, aw_transfer *transfer);
void aw_curl_unpause(aw_curl *driver, aw_transfer *transfer);

/* The handshake of a transfer that may_multiplex is over. */
void aw_curl_connected(aw_curl *driver, aw_transfer *transfer);

#endif
