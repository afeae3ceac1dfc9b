/* The server of echo_generators.c, with a stack for each client. Locals are locals again, and a
 * function can wait however deep it is in other calls. */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "aw_group.h"
#include "aw_socket.h"
#include "echo_clients.h"

static int send_reply(int fd, int number, const char *line) {
    char reply[160];
    snprintf(reply, sizeof reply, "%d: %s\n", number, line);
    return aw_send(fd, reply, strlen(reply), NULL);
}

static int echo(void *arg) {
    char buffer[128], *line;
    aw_lines lines = {.fd = *(int *)arg, .buffer = buffer, .capacity = sizeof buffer};
    for (int number = 1; aw_read_line(&lines, &line, NULL) == 0 && line; number++)
        if (send_reply(lines.fd, number, line) != 0)
            break;
    aw_close(lines.fd);
    return 0; /* one client's trouble is no reason to stop the server */
}

static int serve(void *arg) {
    int listener = *(int *)arg, clients[ECHO_CLIENTS], error = 0;
    aw_group group;
    aw_group_open(&group);
    for (int i = 0; i < ECHO_CLIENTS && !error; i++) {
        error = aw_accept(listener, &clients[i]);
        if (!error)
            error = aw_spawn(&group, echo, &clients[i]);
    }
    aw_close(listener);
    int failure = aw_group_close(&group); /* waits for every echo to return */
    return error ? error : failure;
}

int main(void) {
    int listener = echo_clients_start();
    int error = aw_run(serve, &listener);
    if (error)
        errx(1, "cannot serve: %s", strerror(-error));
    echo_clients_join();
    return 0;
}
