// What stage 03's exercises define. Each one's task is at the top of its own file.
#ifndef EXERCISES_H
#define EXERCISES_H

int wait_readable(int fd, int milliseconds);

struct connection {
    int fd;
    enum { SENDING, RECEIVING, DONE } state;
};
int run_loop(struct connection *connections, int count, void (*step)(struct connection *));

int relay(int left, int right);

#endif
