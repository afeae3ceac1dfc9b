#include "faults.h"

#include <errno.h>
#include <stddef.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>

struct faults faults;

static bool fails(int error) {
    faults.calls++;
    if (faults.calls < faults.first || faults.calls > faults.last)
        return false;
    faults.injected++;
    errno = error;
    return true;
}

static bool refuses_guard(int advice) {
    errno = EINVAL;
    return faults.old_kernel && advice == 102;
}

static bool refuses_flags(int flags) {
    errno = EOPNOTSUPP;
    return faults.old_kernel && flags;
}

static bool out_of_mappings(void) {
    errno = ENOMEM;
    return ++faults.guards_placed > faults.guards_left && faults.guards_left > 0;
}

static bool accept_fails(void) {
    errno = faults.accept_error;
    faults.accept_error = 0;
    return errno || fails(EMFILE);
}

#define WRAP(type, name, parameters, arguments, condition, failure)                                \
    type real_##name parameters __asm__("__real_" #name);                                          \
    type faulty_##name parameters __asm__("__wrap_" #name);                                        \
    type faulty_##name parameters {                                                                \
        return (condition) ? (failure) : real_##name arguments;                                    \
    }

WRAP(void *, malloc, (size_t a), (a), fails(ENOMEM), NULL)
WRAP(void *, calloc, (size_t a, size_t b), (a, b), fails(ENOMEM), NULL)
WRAP(void *, realloc, (void *a, size_t b), (a, b), fails(ENOMEM), NULL)
WRAP(void *, mmap, (void *a, size_t b, int c, int d, int e, off_t f), (a, b, c, d, e, f),
     fails(ENOMEM), MAP_FAILED)
WRAP(int, madvise, (void *a, size_t b, int c), (a, b, c), refuses_guard(c), -1)
WRAP(int, mprotect, (void *a, size_t b, int c), (a, b, c), out_of_mappings() || fails(ENOMEM), -1)
WRAP(int, epoll_create1, (int a), (a), fails(EMFILE), -1)
WRAP(int, epoll_ctl, (int a, int b, int c, struct epoll_event *d), (a, b, c, d),
     (faults.epoll_ctls++, fails(ENOSPC)), -1)
WRAP(int, epoll_wait, (int a, struct epoll_event *b, int c, int d), (a, b, c, d), fails(EIO), -1)
WRAP(int, eventfd, (unsigned a, int b), (a, b), fails(EMFILE), -1)
WRAP(int, socket, (int a, int b, int c), (a, b, c), fails(EMFILE), -1)
WRAP(int, connect, (int a, const void *b, socklen_t c), (a, b, c), fails(EADDRNOTAVAIL), -1)
WRAP(int, bind, (int a, const void *b, socklen_t c), (a, b, c), fails(EADDRINUSE), -1)
WRAP(int, listen, (int a, int b), (a, b), fails(EADDRINUSE), -1)
WRAP(int, accept4, (int a, void *b, socklen_t *c, int d), (a, b, c, d), accept_fails(), -1)
WRAP(ssize_t, send, (int a, const void *b, size_t c, int d), (a, b, c, d), fails(ENOBUFS), -1)
WRAP(ssize_t, recv, (int a, void *b, size_t c, int d), (a, b, c, d), fails(ENOMEM), -1)
WRAP(ssize_t, preadv2, (int a, const struct iovec *b, int c, off_t d, int e), (a, b, c, d, e),
     refuses_flags(e), -1)
WRAP(ssize_t, pwritev2, (int a, const struct iovec *b, int c, off_t d, int e), (a, b, c, d, e),
     refuses_flags(e), -1)
