/* Preloaded into each program under test, so that not even a faulty one leaves this machine.
 *
 * No name reaches a real resolver: localhost and near.test are both ::1 and 127.0.0.1, and no other
 * exists. Only IPv4 loopback can be connected to. Each lookup and each refusal is a line in the
 * file that FENCE_LOG names. A program on liburing must submit with one of the two calls below. */
#include <arpa/inet.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

static void note(const char *event, const char *name) {
    const char *path = getenv("FENCE_LOG");
    int fd = path ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (fd >= 0) {
        dprintf(fd, "%s %s\n", event, name);
        close(fd);
    }
}

__attribute__((constructor)) static void announce(void) {
    note("fence", "up");
}

int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                struct addrinfo **found) {
    __typeof__(getaddrinfo) *real = dlsym(RTLD_NEXT, "getaddrinfo");
    struct addrinfo numeric = hints ? *hints : (struct addrinfo){0};
    int given_flags = numeric.ai_flags;
    numeric.ai_flags = (given_flags & AI_NUMERICSERV) | AI_NUMERICHOST;
    int error = real(name, service, &numeric, found);
    if (!error || !name || given_flags & AI_NUMERICHOST)
        return error;
    note("lookup", name);
    if (strcasecmp(name, "localhost") == 0 || strcasecmp(name, "near.test") == 0)
        return real(NULL, service ? service : "0", &numeric, found); /* no name means loopback */
    return EAI_NONAME;
}

static bool refuses(const struct sockaddr_in *ipv4) {
    bool refused =
        ipv4->sin_family == AF_INET6 ||
        (ipv4->sin_family == AF_INET && ntohl(ipv4->sin_addr.s_addr) >> 24 != IN_LOOPBACKNET);
    if (refused)
        note("refused", "connect");
    return refused;
}

/* With _GNU_SOURCE, glibc declares the address as a union of every kind. */
int connect(int fd, __CONST_SOCKADDR_ARG address, socklen_t size) {
    if (refuses(address.__sockaddr_in__)) {
        errno = ENETUNREACH;
        return -1;
    }
    __typeof__(connect) *real = dlsym(RTLD_NEXT, "connect");
    return real(fd, address, size);
}

#if __has_include(<liburing.h>)
#include <liburing.h>

/* A connect in a ring never passes through libc. A refused one loses its socket, and so fails. */
static void check_entries(struct io_uring *ring) {
    for (unsigned i = ring->sq.sqe_head; i != ring->sq.sqe_tail; i++) {
        struct io_uring_sqe *entry = &ring->sq.sqes[i & *ring->sq.kring_mask];
        if (entry->opcode == IORING_OP_CONNECT && refuses((void *)(uintptr_t)entry->addr))
            entry->fd = -1;
    }
}

int io_uring_submit_and_wait(struct io_uring *ring, unsigned wait_nr) {
    check_entries(ring);
    __typeof__(io_uring_submit_and_wait) *real = dlsym(RTLD_NEXT, "io_uring_submit_and_wait");
    return real(ring, wait_nr);
}

int io_uring_submit(struct io_uring *ring) {
    return io_uring_submit_and_wait(ring, 0);
}
#endif
