/* A request is too small for a real socket to take only a part of it, so this send does. */

#include <stddef.h>
#include <sys/socket.h>

ssize_t __wrap_send(int fd, const void *data, size_t size, int flags) {
    return sendto(fd, data, size < 3 ? size : 3, flags, NULL, 0);
}
