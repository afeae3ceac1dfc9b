/* Looking up a name blocks, so a worker thread does it while the task waits. */
#include <netdb.h>
#include <string.h>

#include "demo.h"
#include "practice.h"

static int print_status_line(int fd) {
    const char *request = "GET /site/ HTTP/1.0\r\n\r\n";
    char buffer[256], *line = NULL;
    aw_lines lines = {.fd = fd, .buffer = buffer, .capacity = sizeof buffer};
    int error = aw_send(fd, request, strlen(request), NULL);
    if (!error)
        error = aw_read_line(&lines, &line, NULL);
    if (!error)
        printf("localhost says %s\n", line && strstr(line, " 200 ") ? "200" : "something else");
    return error;
}

struct query {
    const char *host, *port;
    struct addrinfo *answer;
};

static int look_up(void *arg) {
    struct query *query = arg;
    struct addrinfo hints = {.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
    return getaddrinfo(query->host, query->port, &hints, &query->answer) ? -ENXIO : 0;
}

static int connect_by_name(aw_workers *workers, const char *host, const char *port, int *fd) {
    struct query query = {host, port, NULL};
    int error = aw_work(workers, look_up, &query);
    if (error)
        return error;
    error = aw_connect(query.answer->ai_addr, query.answer->ai_addrlen, fd);
    freeaddrinfo(query.answer);
    return error;
}

static int visit(void *unused) {
    (void)unused;
    const char *port = strrchr(practice_url(), ':') + 1;
    aw_workers *workers;
    int fd = -1;
    int error = aw_workers_open(1, 0, &workers);
    if (!error)
        error = connect_by_name(workers, "localhost", port, &fd);
    if (!error)
        error = print_status_line(fd);
    aw_close(fd);
    aw_workers_close(workers);
    return error;
}

int main(void) {
    demo_run(NULL, visit);
    return 0;
}
