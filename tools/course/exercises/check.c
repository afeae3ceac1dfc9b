#include "check.h"

#include <sys/ioctl.h>

/* Criterion counts a test that exits halfway as one that passed. So each says in this file when it
 * begins and ends, and run.sh wants to see every end. */
static FILE *progress;

static void begin(void) {
    setvbuf(stdout, NULL, _IONBF, 0); /* a reader's printf is seen even if the test then hangs */
    progress = fopen("progress", "ae");
    if (!progress)
        abort();
    fprintf(progress, "begin %s\n", criterion_current_test->name);
    fflush(progress);
}

static void end(void) {
    fputs("end\n", progress);
    fclose(progress);
}

TestSuite(check, .init = begin, .fini = end, .timeout = 10);

static volatile sig_atomic_t got_sigpipe;

static void on_sigpipe(int signal_number) {
    got_sigpipe = signal_number;
}

void expect_no_sigpipe(void) {
    signal(SIGPIPE, on_sigpipe);
}

static const char *format_result(long result, char text[static 32]) {
    const char *name = result < -1 ? strerrorname_np(-result) : NULL;
    if (name)
        snprintf(text, 32, "-%s", name);
    else
        snprintf(text, 32, "%ld", result);
    return text;
}

void expect_result(const char *call, long result, long expected, const char *why) {
    cr_assert(!got_sigpipe, "expected no signal, but got SIGPIPE, which kills a program.\n"
                            "Pass MSG_NOSIGNAL to send.");
    char texts[2][32];
    cr_assert(result == expected, "%s\nexpected %s, but got %s%s.\n%s", call,
              format_result(expected, texts[0]), format_result(result, texts[1]),
              result == -ENOSYS ? " (the starter's way to say \"not written yet\")" : "", why);
}

static char notes[1024];

void note(const char *word) {
    size_t length = strlen(notes);
    snprintf(notes + length, sizeof notes - length, "%s%s", length ? " " : "", word);
}

void expect_notes(const char *expected, const char *why) {
    cr_assert(strcmp(notes, expected) == 0, "expected these, in order: [%s]\nbut got: [%s]\n%s",
              expected, notes, why);
}

struct pair connect_pair(int flags) {
    int fds[2];
    cr_assert(socketpair(AF_UNIX, SOCK_STREAM | flags, 0, fds) == 0);
    for (int i = 0; i < 2; i++)
        setsockopt(fds[i], SOL_SOCKET, SO_SNDBUF, &(int){8192}, sizeof(int));
    return (struct pair){fds[0], fds[1]};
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
    cr_assert(same == LARGE && size == LARGE,
              "expected %d bytes at the other end; %zu came, and the first %zu were right.\n"
              "A send may take only a part, and the next must start just where that part ended.",
              LARGE, size, same);
}

pthread_t in_background(void *(*function)(void *), void *arg) {
    pthread_t thread;
    cr_assert(pthread_create(&thread, NULL, function, arg) == 0);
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
