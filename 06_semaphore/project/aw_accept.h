/* Step 13: the one call that a server needs beyond those of aw_socket.h. */
#ifndef AW_ACCEPT_H
#define AW_ACCEPT_H

#include "aw_socket.h"

/* Waits for a connection on a non-blocking listener. Gives the caller its new, non-blocking socket
 * in *fd, or -1 on failure. */
int aw_accept(int listener, int *fd);

#endif
