/* Step 8: sockets for tasks. Each call reads like its blocking namesake, and parks only the task.
 * A socket is a non-blocking descriptor, which one task at a time may wait on. */
#ifndef AW_SOCKET_H
#define AW_SOCKET_H

#include <sys/socket.h>

#include "aw_task.h"

/* Gives the caller a new, connected socket in *fd, or -1 on failure. */
int aw_connect(const struct sockaddr *address, socklen_t length, int *fd);

/* Sends all of `data`. *sent, unless `sent` is NULL, is how much went out, after a failure too. A
 * peer that has gone is -EPIPE, or -ECONNRESET after a reset, and never a signal. */
int aw_send(int fd, const void *data, size_t size, size_t *sent);

/* Waits for at least one byte. *received is 0 at the end of the stream, and after a failure. */
int aw_recv(int fd, void *buffer, size_t capacity, size_t *received);

/* Closes a socket that the calls above have used. It does not wait, and -1 is harmless. */
void aw_close(int fd);

#endif
