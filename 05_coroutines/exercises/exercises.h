// What stage 05's exercises define. Each one's task is at the top of its own file.
#ifndef EXERCISES_H
#define EXERCISES_H

#include "tasks.h"

#include <sys/types.h>
#include <ucontext.h>

ssize_t await_recv_exactly(int fd, char *buffer, size_t size);

struct coroutine { // starts as all zeros
    void (*function)(void *arg);
    void *arg;
    int value;
    bool finished;
    ucontext_t context; // where the coroutine stopped
    ucontext_t caller;  // where resume stopped
    char stack[128 * 1024];
};
void create(struct coroutine *coroutine, void (*function)(void *arg), void *arg);
bool resume(struct coroutine *coroutine, int *value);
void yield(int value);

struct call {
    int (*function)(void *arg);
    void *arg;
    int result;
};
int gather(struct call *calls, int count);

#endif
