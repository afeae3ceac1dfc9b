/* Logs a program's socket calls, or plays such a log back to it in place of the kernel.
 *
 * A debugger stretches time, so a replay takes two runs. The first, with RECORD_CALLS=FILE, talks
 * to a real server at full speed. The second, with PLAY_CALLS=FILE, gets the same answers again
 * while gdb looks at its variables. The linker's --wrap puts these functions in between.
 *
 * A line of the log: name, descriptor, request, start, end (both in microseconds), result, errno,
 * and the bytes that the call stored, in hex. The request is a size, or select's two sets. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <time.h>

int __real_socket(int domain, int type, int protocol);
int __real_fcntl(int fd, int command, ...);
int __real_connect(int fd, const struct sockaddr *address, socklen_t size);
int __real_getsockopt(int fd, int level, int name, void *value, socklen_t *size);
ssize_t __real_send(int fd, const void *data, size_t size, int flags);
ssize_t __real_recv(int fd, void *buffer, size_t size, int flags);
int __real_select(int count, fd_set *reading, fd_set *writing, fd_set *other, struct timeval *time);
int __real_close(int fd);

enum { MAX_CALLS = 1 << 24, SET_BITS = 8 };

static struct call {
    const char *name;
    int fd, error;
    long request, start, end, result;
    unsigned char *stored;
    size_t stored_size;
} * calls; /* Written out at the end, so that logging costs the run next to nothing. */
static size_t count;
static FILE *playing;

static _Noreturn void fail(const char *reason, const char *name) {
    fprintf(stderr, "%s: %s\n", reason, name);
    _Exit(1);
}

static long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static void write_log(void) {
    FILE *log = fopen(getenv("RECORD_CALLS"), "w");
    if (!log)
        fail("cannot write", "RECORD_CALLS");
    for (const struct call *call = calls; call < calls + count; call++) {
        fprintf(log, "%s %d %ld %ld %ld %ld %d x", call->name, call->fd, call->request,
                call->start - calls->start, call->end - calls->start, call->result, call->error);
        for (size_t i = 0; i < call->stored_size; i++)
            fprintf(log, "%02x", call->stored[i]);
        fputc('\n', log);
    }
    fclose(log);
}

__attribute__((constructor)) static void set_up(void) {
    const char *log = getenv("PLAY_CALLS");
    if (log && !(playing = fopen(log, "r")))
        fail("cannot read", log);
    if (!log && (!(calls = calloc(MAX_CALLS, sizeof *calls)) || atexit(write_log)))
        fail("no memory for", "the log");
}

static void begin(const char *name, int fd, long request) {
    if (count == MAX_CALLS)
        fail("too many calls", name);
    calls[count] = (struct call){.name = name, .fd = fd, .request = request, .start = now()};
}

static void end(long result, const void *stored, size_t size) {
    struct call *call = &calls[count++];
    call->error = result < 0 ? errno : 0;
    call->end = now();
    call->result = result;
    if (size == 0)
        return;
    if (!(call->stored = malloc(size)))
        fail("no memory for", "the log");
    memcpy(call->stored, stored, size);
    call->stored_size = size;
}

static long play(const char *name, int fd, long request, void *stored) {
    char logged_name[16];
    int logged_fd, error;
    long logged_request, result;
    if (fscanf(playing, "%15s %d %ld %*d %*d %ld %d x", logged_name, &logged_fd, &logged_request,
               &result, &error) != 5 ||
        strcmp(name, logged_name) != 0 || fd != logged_fd || request != logged_request)
        fail("the program made a call that is not in the log", name);
    for (unsigned char *byte = stored; byte && ungetc(getc(playing), playing) != '\n'; byte++)
        if (fscanf(playing, "%2hhx", byte) != 1)
            fail("the log is damaged", name);
    errno = error;
    return result;
}

/* `real` is evaluated only in the first run, and `size`, of what it stored, after it. */
#define LOGGED(name, fd, request, real, stored, size)                                              \
    long result;                                                                                   \
    if (playing) {                                                                                 \
        result = play(name, fd, request, stored);                                                  \
    } else {                                                                                       \
        begin(name, fd, request);                                                                  \
        result = (real);                                                                           \
        end(result, stored, size);                                                                 \
    }

int __wrap_socket(int domain, int type, int protocol) {
    LOGGED("socket", -1, type, __real_socket(domain, type, protocol), NULL, 0)
    return result;
}

int __wrap_fcntl(int fd, int command, int flags) {
    LOGGED("fcntl", fd, flags, __real_fcntl(fd, command, flags), NULL, 0)
    return result;
}

int __wrap_connect(int fd, const struct sockaddr *address, socklen_t size) {
    LOGGED("connect", fd, size, __real_connect(fd, address, size), NULL, 0)
    return result;
}

int __wrap_getsockopt(int fd, int level, int name, void *value, socklen_t *size) {
    LOGGED("getsockopt", fd, name, __real_getsockopt(fd, level, name, value, size), value, *size)
    return result;
}

ssize_t __wrap_send(int fd, const void *data, size_t size, int flags) {
    LOGGED("send", fd, size, __real_send(fd, data, size, flags), NULL, 0)
    return result;
}

ssize_t __wrap_recv(int fd, void *buffer, size_t size, int flags) {
    LOGGED("recv", fd, size, __real_recv(fd, buffer, size, flags), buffer, result > 0 ? result : 0)
    return result;
}

int __wrap_close(int fd) {
    LOGGED("close", fd, 0, __real_close(fd), NULL, 0)
    return result;
}

/* A bit for each descriptor: the first byte is the read set, and the second the write set. */
static unsigned short pack(fd_set *reading, fd_set *writing) {
    unsigned short bits = 0;
    for (int fd = 0; fd < SET_BITS; fd++)
        bits |= !!FD_ISSET(fd, reading) << fd | !!FD_ISSET(fd, writing) << (SET_BITS + fd);
    return bits;
}

int __wrap_select(int limit, fd_set *reading, fd_set *writing, fd_set *other,
                  struct timeval *time) {
    unsigned short sets = pack(reading, writing);
    LOGGED("select", -1, sets, __real_select(limit, reading, writing, other, time), &sets,
           (sets = pack(reading, writing), sizeof sets))
    for (int fd = 0; fd < SET_BITS; fd++) {
        if (!(sets >> fd & 1))
            FD_CLR(fd, reading);
        if (!(sets >> (SET_BITS + fd) & 1))
            FD_CLR(fd, writing);
    }
    return result;
}
