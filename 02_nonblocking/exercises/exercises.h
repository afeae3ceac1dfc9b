// What stage 02's exercises define. Each one's task is at the top of its own file.
#ifndef EXERCISES_H
#define EXERCISES_H

#include <stddef.h>

int set_nonblocking(int fd);
int first_to_speak(const int *fds, int count, char *byte);

struct outbox {
    const char *data;
    size_t size;
    size_t sent; // starts at 0
};
int send_step(int fd, struct outbox *outbox);

struct message { // starts as all zeros
    enum { LENGTH, BODY, COMPLETE } state;
    size_t length;
    size_t received;
    char body[1000];
};
int receive_step(int fd, struct message *message);

#endif
