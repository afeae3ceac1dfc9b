#include "aw_wakeup.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include "descriptor.h"

int aw_wakeup_open(int *fd) {
    *fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (*fd < 0)
        return -errno;
    aw_descriptor_forget(*fd);
    return 0;
}

/* ThreadSanitizer understands write and read as synchronization, and not eventfd_write. */
void aw_wakeup_send(int fd) {
    int saved_errno = errno;
    if (write(fd, &(eventfd_t){1}, sizeof(eventfd_t)) < 0)
        errno = saved_errno;
}

int aw_wakeup_wait(int fd) {
    aw_descriptor *state;
    eventfd_t count;
    int error = aw_descriptor_begin(fd, &state);
    while (!error && read(fd, &count, sizeof count) < 0)
        error = errno == EAGAIN ? aw_descriptor_wait(state, AW_READ, "another thread") : -errno;
    return error;
}
