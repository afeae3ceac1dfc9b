/* Makes allocations and system calls fail. The linker sends each call in suite.mk through here. */
#ifndef FAULTS_H
#define FAULTS_H

#include <stdbool.h>

struct faults {
    long calls;         /* made so far */
    long first, last;   /* the calls in this range, counted from 1, fail */
    long injected;      /* how many did */
    bool old_kernel;    /* refuse MADV_GUARD_INSTALL and the RWF_ flags, as Linux 6.1 does */
    long guards_left;   /* mprotect fails after this many, if above 0 */
    int accept_error;   /* the next accept4 fails with this, unless 0 */
    long guards_placed; /* by mprotect */
    long epoll_ctls;
};

extern struct faults faults;

#endif
