/* Stands between the library and malloc: the linker sends each malloc and free here. */
#ifndef ALLOCATIONS_H
#define ALLOCATIONS_H

typedef struct {
    long attempts, live, peak;
    long fail_from, fail_until; /* attempts in this half-open range, counted from 0, get NULL */
} allocation_counts;

extern allocation_counts allocations;

#endif
