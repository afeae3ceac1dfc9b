/* One set of cases for every fetch program. CONFORM_PROGRAM names the program, and CONFORM_TRAITS
 * decides which cases suit it. Each case has a practice server of its own. */
#ifndef CONFORMANCE_H
#define CONFORMANCE_H

#include <signal.h>
#include <string.h>

#include "fixtures.h"
#include "harness.h"
#include "json_value.h"

enum trait {
    ANY = 0,
    HTTPS = 1 << 0,       /* follows redirects too, and takes --cacert */
    LIMIT = 1 << 1,       /* takes -c */
    KEEP_ALIVE = 1 << 2,  /* reuses connections */
    ALL_AT_ONCE = 1 << 3, /* starts every URL at once */
    ONE_BY_ONE = 1 << 4,
    SELECT = 1 << 5,   /* cannot watch a descriptor from FD_SETSIZE up */
    IN_ORDER = 1 << 6, /* prints its results at the end */
    SLEEPS = 1 << 7,   /* uses no CPU while it waits */
    ONE_THREAD = 1 << 8,
    IO_URING = 1 << 9, /* is skipped where that cannot be used */
};

/* Defines a case for the programs that have every trait in `with` and none in `without`. */
#define CASE(name, with, without)                                                                  \
    static void name(void);                                                                        \
    static void run_##name(void) {                                                                 \
        begin_case();                                                                              \
        name();                                                                                    \
    }                                                                                              \
    __attribute__((constructor)) static void add_##name(void) {                                    \
        if (program_suits(with, without))                                                          \
            add_check(__FILE__, __LINE__, #name, "", run_##name);                                  \
    }                                                                                              \
    static void name(void)

bool program_suits(unsigned with, unsigned without);
void begin_case(void);
/* NULL where io_uring can be used. */
const char *why_no_io_uring(void);

extern struct program {
    const char *path;
    unsigned traits;
} program;
extern struct test_server server;

/* ---- Running the program. Each call replaces `process`. ---- */

extern struct process *process;

/* `launch.argv` holds only the arguments. */
void start_with(struct launch launch);
void run_with(struct launch launch);
/* Starts `sh -c script`, where $0 is the program and `arguments` are $1 and on. */
void start_in_shell(const char *script, const char *const *arguments);
#define RUN(...) run_with((struct launch){.argv = ARGS(__VA_ARGS__)})
/* Presses Ctrl-C and expects status 130. */
void interrupt(void);

/* The URL of a path on `server`. */
const char *at(const char *path);
/* A list of the same URL, `count` times. */
const char *repeated(const char *url, size_t count);
/* How often the fence has logged `event` in the last run. */
size_t fence_count(const char *event);

/* A case that sets a timeout and needs a URL to beat it tries again with every time four times as
 * long. So a slow machine passes in the end, while a wrong program fails at every `scale`. */
#define FOR_EACH_SCALE for (int scale = 1; scale <= 16; scale *= 4)

/* ---- Judging the last run. A failure shows the command and its output. ---- */

#define EXPECT(condition, ...) ((condition) ? (void)0 : fail_case(textf(__VA_ARGS__)))
_Noreturn void fail_case(const char *expectation);
/* WAIT_UNTIL, but it fails at once if the program has ended. */
#define WAIT_WHILE_RUNNING(condition)                                                              \
    WAIT_UNTIL((EXPECT(process_poll(process), "the program to be still running"), condition))

struct result {
    const char *url, *error; /* the error is "" for a good result */
    bool ok;
    long status, bytes;
    double seconds;
    size_t place; /* in the output */
};

/* Checks that stdout is one well-formed JSON result for each of `count` URLs, and that the exit
 * status agrees with them. Returns them by index. */
const struct result *results(size_t count);
size_t count_ok(const struct result *result, size_t count);

void expect_status(int status, const char *why);
/* `bytes` of -1 allows any size. */
void expect_ok(const struct result *result, long bytes);
const struct result *expect_all_ok(size_t count);
/* The error must hold one of `words`, in either case, unless that is NULL. */
void expect_failed(const struct result *result, const char *why, const char *const *words);
/* Runs with these arguments and expects status 2, a message holding `word`, and no request. */
void expect_refusal(const char *const *arguments, const char *word);
/* Fetches /bytes/N with each of `queries` for each of `sizes`, and checks what --output saved. */
void expect_bodies(const char *const *queries, const long *sizes, size_t size_count);

#endif
