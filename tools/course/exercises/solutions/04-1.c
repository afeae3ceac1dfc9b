#include "exercises.h"

#include <errno.h>
#include <stdlib.h>

struct entry {
    void (*callback)(void *arg);
    void *arg;
    struct entry *next;
};

static struct entry *first, *last;

int call_soon(void (*callback)(void *arg), void *arg) {
    struct entry *entry = malloc(sizeof *entry);
    if (!entry)
        return -ENOMEM;
    *entry = (struct entry){callback, arg, NULL};
    if (last)
        last->next = entry;
    else
        first = entry;
    last = entry;
    return 0;
}

int run_turn(void) {
    struct entry *entry = first;
    first = last = NULL; // what the callbacks add starts a new list
    int count = 0;
    for (struct entry *next; entry; entry = next) {
        next = entry->next;
        entry->callback(entry->arg);
        free(entry);
        count++;
    }
    return count;
}
