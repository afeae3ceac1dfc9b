/* How the chat server begins and ends: chat [--timeout SECONDS] [PORT] */
#ifndef SERVER_H
#define SERVER_H

#include <stddef.h>

struct server {
    int listener;       /* non-blocking, on 127.0.0.1 */
    size_t max_clients; /* as many as there are descriptors and stacks for */
    double timeout;     /* in seconds */
};

/* Listens, prints the page's URL, and catches Ctrl-C. Ends the process if it cannot. */
void server_open(struct server *server, int argc, char **argv);

/* Takes what aw_run returned, closes the listener, and returns the exit status. */
int server_close(struct server *server, int error);

#endif
