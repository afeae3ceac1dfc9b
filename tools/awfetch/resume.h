/* The file of --results, before anything is fetched. It is never overwritten. To resume, its good
 * records are copied to a temporary file, which takes its place in one rename and is then added to.
 */
#ifndef RESUME_H
#define RESUME_H

#include "list.h"

/* The caller owns it, and may read the first three fields. */
struct resume {
    int fd;       /* to add records to, or -1 without --results */
    bool regular; /* it is a file, and so can be resumed */
    size_t done;  /* URLs that have a good record already */
    /* Private. */
    const struct settings *settings;
    unsigned char *marks; /* two bits for each URL */
    size_t count;
};

/* Creates the file or, with --resume, cuts it down to its good records; the list must then have
 * been scanned. `folder` is that of --output, or -1. Close it after a failure too. Like the others
 * here, it reports a failure with `fatal`. */
int resume_open(struct resume *resume, struct list *list, int folder);

/* After a usage error, removes a new file that is still empty. */
int resume_close(struct resume *resume, bool bad_usage);

/* Writes FILE.resume, by which a later run knows the list and the folder. */
int resume_remember(const struct resume *resume, const struct fingerprint *list);

bool resume_is_done(const struct resume *resume, size_t index);

#endif
