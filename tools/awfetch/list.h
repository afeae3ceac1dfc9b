/* The URLs that the user gave: the arguments, then the list or table of -i. */
#ifndef LIST_H
#define LIST_H

#include <stdint.h>
#include <sys/types.h>

#include "settings.h"

/* What tells one list from another. */
struct fingerprint {
    size_t count;
    uint64_t hash;     /* of the URLs with their passwords hidden */
    uint64_t old_hash; /* of the URLs as given, as version 1 of the format had it */
};

/* The caller owns a list. Its fields may be read. */
struct list {
    const struct settings *settings;
    int fd;                         /* of -i, or -1 */
    off_t start;                    /* -1 if the list cannot be read twice */
    bool never_table;               /* may be set: see table.h */
    struct fingerprint fingerprint; /* of what the latest pass has read */
};

/* Valid during one call. */
struct entry {
    size_t index;
    const char *given;
    const char *url;   /* resolved; NULL if it is bad, or in list_scan */
    const char *error; /* why it is bad, as its record should say */
};

typedef int entry_fn(void *arg, const struct entry *entry);

/* Each of these may wait, and reports its own failure with `fatal`. */
int list_open(struct list *list, const struct settings *settings);

/* Calls fn, which may wait too, for each URL from the first, reading no faster than it returns. */
int list_each(struct list *list, entry_fn *fn, void *arg);

/* The same, more quickly, without resolving the URLs. `fn` may be NULL. */
int list_scan(struct list *list, entry_fn *fn, void *arg);

#endif
