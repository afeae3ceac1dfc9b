/* The output folder. A body grows under a hidden name and is renamed once it is whole. A function
 * that can fail returns 0 or a negative errno. */
#ifndef STORE_H
#define STORE_H

#include <stddef.h>

/* Makes the folder if need be, and clears away the drafts of runs that were killed. The caller
 * closes *folder. */
int store_open(const char *path, int *folder);

/* The path for a resolved URL's body, inside the folder. No other URL has it, or needs it as a
 * folder. The caller frees it. */
char *store_name(const char *url);

/* A body on its way. Set `folder` and zero the rest; the file is made by the first write. */
struct draft {
    int folder, fd;
    char name[48]; /* "" while there is no file */
};

int draft_write(struct draft *draft, const void *data, size_t size);
int draft_keep(struct draft *draft, const char *name);

/* Removes the file, unless it was kept. */
void draft_discard(struct draft *draft);

#endif
