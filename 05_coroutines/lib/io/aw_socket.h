/* Stream sockets for tasks. Each call reads like its blocking namesake, and parks only the task.
 *
 * A socket is a plain descriptor. One made elsewhere, by socketpair say, works too. All but
 * listening are waiting calls: they return 0 or a negative errno, and -ECANCELED when cancelled. */
#ifndef AW_SOCKET_H
#define AW_SOCKET_H

#include <sys/socket.h>

#include "aw_stream.h"

AW_BEGIN_DECLS

/* Each gives the caller a new socket in *fd, or -1 on failure. */
int aw_connect(const struct sockaddr *address, socklen_t length, int *fd);
int aw_listen(const struct sockaddr *address, socklen_t length, int *fd);
int aw_accept(int listener, int *fd);

/* aw_listen with SO_REUSEPORT: each loop may have a listener of its own on the same port, and the
 * kernel shares the clients among them. */
int aw_listen_shared(const struct sockaddr *address, socklen_t length, int *fd);

/* aw_write and aw_read, under the names that they have for sockets. */
int aw_send(int fd, const void *data, size_t size, size_t *sent);
int aw_recv(int fd, void *buffer, size_t capacity, size_t *received);

/* Talks to one client. aw_serve ignores the result. Unless fn has closed `fd`, aw_serve then ends
 * the connection, in such a way that the client gets all that was sent. */
typedef int aw_connection_fn(void *arg, int fd);

/* Accepts clients and calls fn(arg, fd) for each in a task of its own, at most `limit` at once (0
 * is -EINVAL). Further clients wait in the listener's backlog, as they do while descriptors or
 * memory have run out. It ends in one of two ways, and only once every task has:
 *  - cancelled, it stops accepting, cancels the tasks, and returns -ECANCELED;
 *  - if the listener fails or is closed (-EBADF), it lets the tasks finish, and returns that. */
int aw_serve(int listener, size_t limit, aw_connection_fn *fn, void *arg);

AW_END_DECLS

#endif
