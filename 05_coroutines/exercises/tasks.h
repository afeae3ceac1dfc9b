// The scheduler that the exercises of stages 05 and 06 are given: minimal.c's, with cancellation
// and a pretend clock. One task runs at a time, and nothing else happens until it waits.
#ifndef TASKS_H
#define TASKS_H

#include <stdbool.h>

struct task;
extern struct task *current; // the task that is running

// Makes a child of the current task. It first runs when the current task next waits. The
// scheduler owns the task, and the pointer stays good until the test ends.
struct task *spawn(int (*function)(void *arg), void *arg);

// Waits for the next child to finish, and returns it. Cancellation does not end this wait.
struct task *as_completed(void);

// What the function of a finished task returned.
int result_of(const struct task *task);

// Asks a task to stop: its park, now or later, returns -ECANCELED, and it cleans up and returns.
// Does not wait for that. Harmless if the task has finished or was cancelled before.
void cancel(struct task *task);

// Waits. Returns 0 if wake ended the wait, and -ECANCELED if cancel came first.
int park(void);

// Lets a parked task run again, later, and returns true. Returns false, and does nothing, if the
// task is not parked any more, as when it has just been cancelled.
bool wake(struct task *task);

// Parks until fd looks readable. Returns 0 or -ECANCELED.
int await_readable(int fd);

// A line of tasks, first in, first out. It starts as all zeros. A task is in at most one.
struct queue {
    struct task *first;
};
void push(struct queue *queue, struct task *task);
struct task *pop(struct queue *queue);                 // NULL if it is empty
void withdraw(struct queue *queue, struct task *task); // harmless if the task is not in it

// For the checks. The clock moves only when no task can run.
extern int now;
int sleep_ticks(int ticks);
void run(int (*function)(void *arg), void *arg);

#endif
