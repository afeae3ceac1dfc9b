/* A pool of threads for what would hold up the loop: computing, and calls that block. */
#ifndef AW_WORKERS_H
#define AW_WORKERS_H

#include <sys/socket.h>

#include "aw_task.h"

AW_BEGIN_DECLS

typedef struct aw_workers aw_workers;

/* Starts `threads` threads (0 means one for each processor), which block all signals. At most
 * `backlog` jobs are queued for them (0 means as many as threads); further callers of aw_work wait
 * their turn. The caller owns *workers, and closes it inside the same aw_run once every aw_work has
 * returned. Closing ignores NULL. */
int aw_workers_open(size_t threads, size_t backlog, aw_workers **workers);
void aw_workers_close(aw_workers *workers);

/* Calls fn(arg) on a thread, waits, and returns its result. fn may not use the caller's loop or
 * tasks. If the caller is cancelled, a job that has not started is dropped (-ECANCELED); one that
 * has started cannot be stopped, so it is waited for and its result returned. */
int aw_work(aw_workers *workers, aw_fn *fn, void *arg);

/* For aw_connect(&address.any, address.length, &fd). */
typedef struct {
    union {
        struct sockaddr any;
        struct sockaddr_storage storage;
    };
    socklen_t length;
} aw_address;

/* Looks up a host's name or number, preferring IPv4. Returns 0, -ENXIO (no such host), -EAGAIN (the
 * name server did not answer), -EINVAL (a port over 65535) or another error. It takes a thread of
 * its own, so cancelling it never waits for a name server, and `workers` may be NULL. */
int aw_lookup(aw_workers *workers, const char *host, unsigned port, aw_address *address);

/* Looks up a host's name or number and connects to whichever of its addresses answers first, by
 * Happy Eyeballs (RFC 8305). Gives the caller a new socket in *fd, or -1 with an error of aw_lookup
 * or the first of aw_connect. */
int aw_connect_host(const char *host, unsigned port, int *fd);

/* Looks up a host in the same way, and listens on one of its addresses, preferring IPv4. "0.0.0.0"
 * and "::" mean every interface, and port 0 any free port. `shared` chooses aw_listen_shared. */
int aw_listen_host(const char *host, unsigned port, bool shared, int *fd);

AW_END_DECLS

#endif
