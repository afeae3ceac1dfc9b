#include "exercises.h"

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/select.h>
#include <sys/socket.h>

struct direction {
    int from, to;
    bool over;
    size_t size, sent;
    char buffer[16384];
};

static int advance(struct direction *way, fd_set *readable, fd_set *writable) {
    if (FD_ISSET(way->to, writable)) {
        ssize_t size = send(way->to, way->buffer + way->sent, way->size - way->sent, MSG_NOSIGNAL);
        if (size < 0)
            return -errno;
        way->sent += size;
    } else if (FD_ISSET(way->from, readable)) {
        ssize_t size = recv(way->from, way->buffer, sizeof way->buffer, 0);
        if (size < 0)
            return -errno;
        way->size = size;
        way->sent = 0;
        way->over = size == 0;
        if (way->over && shutdown(way->to, SHUT_WR) < 0)
            return -errno;
    }
    return 0;
}

int relay(int left, int right) {
    struct direction ways[2] = {{.from = left, .to = right}, {.from = right, .to = left}};
    while (!ways[0].over || !ways[1].over) {
        fd_set readable, writable;
        FD_ZERO(&readable);
        FD_ZERO(&writable);
        for (int i = 0; i < 2; i++) {
            if (ways[i].sent < ways[i].size)
                FD_SET(ways[i].to, &writable);
            else if (!ways[i].over)
                FD_SET(ways[i].from, &readable);
        }
        if (select((left > right ? left : right) + 1, &readable, &writable, NULL, NULL) < 0)
            return -errno;
        for (int i = 0; i < 2; i++) {
            int error = advance(&ways[i], &readable, &writable);
            if (error && error != -EAGAIN)
                return error;
        }
    }
    return 0;
}
