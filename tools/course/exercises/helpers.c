#include "helpers.h"

#include <sys/ioctl.h>

struct pair blocking_pair(void) {
    struct pair pair = connect_pair();
    OK(fcntl(pair.ours, F_SETFL, 0) | fcntl(pair.theirs, F_SETFL, 0));
    return pair;
}

/* The signal comes during the send, so this interrupts nothing else. */
static void on_sigpipe(int signal_number) {
    check_fail("expected no signal, but got SIGPIPE, which kills a program.\n"
               "Pass MSG_NOSIGNAL to send.");
}

void expect_no_sigpipe(void) {
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = on_sigpipe}, NULL);
}

void say(int fd, const char *text) {
    send(fd, text, strlen(text), MSG_NOSIGNAL);
}

bool is_ready(int fd, short events) {
    return poll(&(struct pollfd){.fd = fd, .events = events}, 1, 0) == 1;
}

int unread(int fd) {
    int size = 0;
    ioctl(fd, FIONREAD, &size);
    return size;
}

size_t fill_up(int fd) {
    size_t total = 0;
    for (ssize_t size; (size = send(fd, large_message(), 1024, MSG_DONTWAIT)) > 0;)
        total += size;
    return total;
}

static char message[LARGE];

__attribute__((constructor)) static void write_message(void) {
    unsigned seed = 1;
    for (size_t i = 0; i < LARGE; i++)
        message[i] = rand_r(&seed) >> 8;
}

const char *large_message(void) {
    return message;
}

void expect_large_message(const char *received, size_t size) {
    size_t same = 0;
    while (same < size && same < LARGE && received[same] == message[same])
        same++;
    REQUIRE(same == LARGE && size == LARGE,
            "expected %d bytes at the other end; %zu came, and the first %zu were right.\n"
            "A send may take only a part, and the next must start just where that part ended.",
            LARGE, size, same);
}

pthread_t in_background(void *(*function)(void *), void *arg) {
    pthread_t thread;
    OK(pthread_create(&thread, NULL, function, arg));
    return thread;
}

void nap(int milliseconds) {
    poll(NULL, 0, milliseconds);
}

_Atomic int select_calls;
_Atomic long select_microseconds;

int __real_select(int, fd_set *, fd_set *, fd_set *, struct timeval *);

int __wrap_select(int count, fd_set *readable, fd_set *writable, fd_set *urgent,
                  struct timeval *timeout) {
    select_calls++;
    select_microseconds = timeout ? timeout->tv_sec * 1000000 + timeout->tv_usec : -1;
    return __real_select(count, readable, writable, urgent, timeout);
}

size_t send_limit = LARGE;

ssize_t __wrap_send(int fd, const void *data, size_t size, int flags) {
    return sendto(fd, data, size < send_limit ? size : send_limit, flags, NULL, 0);
}
