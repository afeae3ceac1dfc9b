/* What the checks of the exercises share. Every test is in the suite `check`, and its name starts
 * with a digit, so that the plainest case runs, and fails, first. */
#ifndef CHECK_H
#define CHECK_H

#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <unistd.h>

/* Ends the test unless `call` gives `expected`, and says what it gave and why that is wrong. */
#define EXPECT(call, expected, why) expect_result(#call, call, expected, why)
void expect_result(const char *call, long result, long expected, const char *why);

/* A test notes what happens, in words, and then compares the order with the right one. */
void note(const char *word);
void expect_notes(const char *expected, const char *why);

/* Two connected stream sockets with small buffers. `flags` is 0 or SOCK_NONBLOCK. */
struct pair {
    int ours, theirs;
};
struct pair connect_pair(int flags);

/* From here on, the next EXPECT fails if a send has raised SIGPIPE. */
void expect_no_sigpipe(void);

void say(int fd, const char *text);
bool is_ready(int fd, short events);
int unread(int fd);     /* how many bytes have arrived and not been received */
size_t fill_up(int fd); /* sends until the socket is full; returns how much that took */

/* LARGE bytes that do not repeat, zeros among them: many times what a socket holds. */
enum { LARGE = 200000 };
const char *large_message(void);
void expect_large_message(const char *received, size_t size);

pthread_t in_background(void *(*function)(void *), void *arg);
void nap(int milliseconds);

/* The exercise's calls of select, counted by the linker's --wrap. */
extern _Atomic int select_calls;
extern _Atomic long select_microseconds; /* the last call's timeout, or -1 for none */

/* No send takes more than this, so that writes are short whatever the size of the reader's buffer.
 */
extern size_t send_limit;

#endif
