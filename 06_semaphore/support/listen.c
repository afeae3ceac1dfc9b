#include "listen.h"

#include <err.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>

#include "aw_workers.h"
#include "descriptors.h"

int listen_on_loopback(const char *port) {
    char *end;
    unsigned long number = strtoul(port, &end, 10);
    if (end == port || *end || number > 65535)
        errx(2, "the port must be a number from 0 to 65535");

    descriptors_raise_limit();

    int listener, error = aw_listen_host("127.0.0.1", number, false, &listener);
    if (error)
        errx(1, "cannot listen on port %lu: %s", number, strerror(-error));
    struct sockaddr_in address = {0};
    getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    printf("listening on port %d\n", ntohs(address.sin_port));
    fflush(stdout);
    return listener;
}
