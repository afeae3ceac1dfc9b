/* A process and all that descend from it, as /proc shows them. Needs only libc. */
#ifndef DESCENDANTS_H
#define DESCENDANTS_H

#include <sys/types.h>

struct thread {
    pid_t process, id; /* equal for a process's main thread */
    char state;        /* as in ps: R runs or wants to, S sleeps, Z has ended, ... */
    long switches;     /* how often it has left a processor */
    long resident_kib; /* of its whole process, apart from mapped files */
};

/* Calls `visit` for each thread of `process` and of its descendants, parents first. */
void for_each_thread(pid_t process, void (*visit)(const struct thread *, void *), void *arg);

#endif
