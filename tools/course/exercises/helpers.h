/* What the checks of the exercises share, besides check.h. */
#ifndef HELPERS_H
#define HELPERS_H

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/select.h>

#include "check.h"

/* As connect_pair, but both ends block. */
struct pair blocking_pair(void);

/* From here on, the check fails if a send raises SIGPIPE. */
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
