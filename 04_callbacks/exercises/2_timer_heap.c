// Exercise 04-2: a timer heap
//
// Before each select, a loop asks which timer is due first. Searching 10,000 timers every time is
// slow, and so is keeping them sorted. A binary heap keeps just enough order. It is an array read
// as a tree, in which the children of [i] are [2i + 1] and [2i + 2], with one rule: no timer is
// earlier than its parent. So the earliest of all is at [0].
//
//     [0]=1   [1]=5 [2]=2   [3]=9 [4]=6 [5]=3      1 is above 5 and 2; 5 is above 9 and 6
//
// Write both functions so that the rule holds afterwards, and so that each works along one path
// between top and bottom. Compare only with earlier(a, b); see exercises.h.
//
// - heap_push adds a timer and returns 0, or -ENOSPC if the array is full.
// - heap_pop moves the earliest to *timer and returns 0, or -ENOENT if there is none.
//
//     make exercise N=04-2        make hint N=04-2

#include "exercises.h"

#include <errno.h>

int heap_push(struct heap *heap, struct timer timer) {
    // TODO: start at the end of the array, and rise.
    return -ENOSYS;
}

int heap_pop(struct heap *heap, struct timer *timer) {
    // TODO: fill the gap at the top with the last timer, and sink.
    return -ENOSYS;
}
