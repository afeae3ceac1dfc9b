/* What the runtime knows about each descriptor, and how a task waits for one. Like the semaphore,
 * this folder needs nothing of tasks but their public calls. */
#ifndef AW_DESCRIPTOR_H
#define AW_DESCRIPTOR_H

#include <sys/types.h>

#include "aw_task.h"

/* It is kept by number, and anyone may close a descriptor and reuse its number without telling us.
 * So a wrong field may cost time, and never more: see descriptor.c. */
typedef struct {
    aw_link readers, writers, either;
    int fd;
    unsigned generation; /* counts closes, so a waiter can tell that its number has been reused */
    unsigned waiting;    /* tasks */
    enum { AW_CHECKED, AW_UNCHECKED, AW_CHECK_DUE } watch_status; /* since the last wait began */
    bool watched;                                                 /* the loop's watch is ours */
    ino_t inode; /* identifies it once somebody else has taken that watch; otherwise 0 */

    bool connection; /* made by aw_connect or aw_accept */
    bool not_socket;
    bool hung_up, urgent; /* as the loop has reported */
    /* A TCP socket that gave less than we asked for is empty until the loop says otherwise, which
     * saves the recv that would only say so. */
    bool tcp, empty;
    unsigned char sends_to_nodelay;
    enum { AW_NO_READ, AW_SOME_BYTES, AW_ENDED } last_read;
    size_t sent; /* bytes */
} aw_descriptor;

/* How each waiting call on a descriptor begins: a checkpoint, and then aw_descriptor_find. */
int aw_descriptor_begin(int fd, aw_descriptor **state);

/* Points *state at the descriptor's, which lasts until the run ends. 0, -EBADF or -ENOMEM. */
int aw_descriptor_find(int fd, aw_descriptor **state);

/* Makes sure that the state is that of the number's present holder, and that the loop watches it,
 * edge-triggered. -EBUSY if somebody else has the watch, and -EPERM for a regular file. */
int aw_descriptor_check(aw_descriptor *state);

/* Parks until it may be ready for AW_READ, AW_WRITE or either; -EBADF if it is closed meanwhile. */
int aw_descriptor_wait(aw_descriptor *state, unsigned events, const char *what);

/* The same for a socket, where it usually costs no system call. */
int aw_socket_wait(aw_descriptor *state, unsigned events, const char *what);

/* aw_close without the close. Also for a descriptor that we have just made, in case the number's
 * last holder was closed behind our back. */
void aw_descriptor_forget(int fd);

/* aw_accept, for a listener that is known to be non-blocking. */
int aw_accept_nonblocking(aw_descriptor *listener, int *fd);
int aw_set_nonblocking(int fd);

#endif
