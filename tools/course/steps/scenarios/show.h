/* For the program that `make step` writes when a random scenario fails. */
#ifndef SHOW_H
#define SHOW_H

#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "aw_loop.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

typedef int socket_pair[2];
typedef void *three_slots[3];

static aw_loop *loop;
static double loop_began;

static inline void use_loop(aw_loop *new_loop) {
    loop = new_loop;
    loop_began = aw_loop_now(loop);
}

/* The index of the element that `pointer` points to, or 0 if it is NULL. */
#define INDEX_IN(array, pointer) index_in(array, sizeof *(array), pointer)
static inline int index_in(const void *array, size_t size, const void *pointer) {
    return pointer ? ((const char *)pointer - (const char *)array) / size : 0;
}

/* The item that `get` gives, as a number, or else its error. */
struct aw_queue;
static inline int item_from(int (*get)(struct aw_queue *, void **), struct aw_queue *queue) {
    void *item = NULL;
    int error = get(queue, &item);
    return error ? error : (int)(long)item;
}

/* A Unix socket, whose clients arrive in no time. The kernel chooses its name. */
static inline int new_listener(void) {
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    if (bind(fd, &(struct sockaddr){.sa_family = AF_UNIX}, sizeof(sa_family_t)) || listen(fd, 64))
        perror("cannot listen");
    return fd;
}

static inline void connect_to(int listener) {
    struct sockaddr_un address;
    socklen_t length = sizeof address;
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (getsockname(listener, (struct sockaddr *)&address, &length) ||
        connect(fd, (struct sockaddr *)&address, length))
        perror("cannot connect");
    close(fd);
}

/* Makes a call, prints when it returned and with what, and passes that on. */
#define SHOW(...) show(__func__, #__VA_ARGS__, __VA_ARGS__)
static inline int show(const char *function, const char *call, int result) {
    printf("%2.0f s, %s: %s = ", aw_loop_now(loop) - loop_began, function, call);
    if (result < -1 && strerrorname_np(-result))
        printf("-%s\n", strerrorname_np(-result));
    else
        printf("%d\n", result);
    fflush(stdout);
    return result;
}

#endif
