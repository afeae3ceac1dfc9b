/* What the checks that call the reader's code have in common. */
#ifndef CHECK_H
#define CHECK_H

#include <errno.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "harness.h"

/* Ends the check unless `call` gives `expected`, and says what it gave and why that is wrong. */
#define EXPECT(call, expected, why) expect_result(#call, (long)(call), expected, why)
#define OK(call) EXPECT(call, 0, "Nothing has gone wrong here, so it should succeed.")
void expect_result(const char *call, long result, long expected, const char *why);

/* A check notes what happens, in words, and then compares the order with the right one. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));
void expect_notes(const char *expected, const char *why);
/* "0", or such as "-ECANCELED". The text lasts until the next call. */
const char *result_name(long result);

/* Two connected, non-blocking sockets with small buffers. */
struct pair {
    int ours, theirs;
};
struct pair connect_pair(void);

/* This process as the kernel sees it. */
double real_seconds(void);
long open_descriptors(void);
long status_field(const char *name); /* of /proc/self/status, such as "Threads" */

/* Expects the process to have slept between the two calls: it used little CPU and seldom woke. */
void begin_sleep(void);
void expect_slept(const char *why);

#endif
