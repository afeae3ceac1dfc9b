// What stage 04's exercises define and are given. Each one's task is at the top of its own file.
#ifndef EXERCISES_H
#define EXERCISES_H

#include <stdbool.h>
#include <stddef.h>

// 04-1

int call_soon(void (*callback)(void *arg), void *arg);
int run_turn(void);

// 04-2

struct timer {
    long deadline;
    int id;
};

struct heap {
    size_t count;
    struct timer timers[10000];
};

bool earlier(struct timer a, struct timer b); // given: by deadline, and by id in a tie

int heap_push(struct heap *heap, struct timer timer);
int heap_pop(struct heap *heap, struct timer *timer);

// 04-3

struct future { // starts as all zeros
    bool done;
    int error; // 0 or a negative errno
    int value; // means something only if there is no error
    void (*callback)(struct future *future, void *arg);
    void *arg;
};

// Given: gives the future its outcome, once, and calls its callback if it has one.
void settle(struct future *future, int error, int value);

// Given: has callback(future, arg) called when the future is done, at once if it already is.
void when_done(struct future *future, void (*callback)(struct future *, void *), void *arg);

typedef struct future *next_step(int value, void *arg);
void then(struct future *first, next_step *step, void *arg, struct future *result);

#endif
