/* What the checks of steps 13 and 14 share. */
#ifndef LISTENER_H
#define LISTENER_H

#include <netinet/in.h>

#include "check.h"

/* A non-blocking listener on a free port, whose address it stores. */
static inline int listen_on_loopback(struct sockaddr_in *address) {
    *address = (struct sockaddr_in){AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    OK(bind(fd, (struct sockaddr *)address, sizeof *address));
    OK(listen(fd, 16));
    OK(getsockname(fd, (struct sockaddr *)address, &(socklen_t){sizeof *address}));
    return fd;
}

#endif
