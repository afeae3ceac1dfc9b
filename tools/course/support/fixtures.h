/* What checks and tests share: programs to run, their servers, files and random numbers.
 *
 * A helper that cannot do its job fails the test. Whatever a helper returns lasts until the test
 * ends, when memory is freed, folders are removed and children are killed: free nothing. */
#ifndef FIXTURES_H
#define FIXTURES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

/* A list of strings that ends in NULL. */
#define ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Skips the test unless a process may open this many descriptors. */
#define NEED_DESCRIPTORS(count) need_descriptors(count)
void need_descriptors(long count);
long descriptor_ceiling(void);

/* ---- Memory, text and time ---- */

void at_test_end(void (*clean_up)(void *), void *argument);
/* Zeroed memory. */
void *test_alloc(size_t size);
char *textf(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* `text`, quoted if a shell would otherwise change it. */
const char *shell_word(const char *text);
size_t count_occurrences(const char *text, const char *part);

double test_clock(void);
void test_pause(double seconds);
/* Waits up to 30 s for `condition` to hold, and fails the test if it never does. */
#define WAIT_UNTIL(condition)                                                                      \
    for (double wait_start = test_clock(); !(condition);)                                          \
    keep_waiting(wait_start, #condition)
/* Never under `make debug`, where the program waits for as long as its reader likes. */
bool is_overdue(double waited, double limit);
void keep_waiting(double start, const char *condition);

/* ---- Files ---- */

/* A new empty folder, with a space in its name. */
const char *temp_folder(void);
/* Writes folder/name, creating any folders in `name`, and returns that path. */
const char *file_write(const char *folder, const char *name, const void *bytes, size_t size);
/* Returns the contents and a NUL, or NULL if there is no such file. `size` may be NULL. */
char *file_read(const char *path, size_t *size);
size_t folder_count(const char *folder);
/* Whether these are the first `size` bytes of the practice server's /bytes/N. */
bool is_pattern(const void *bytes, size_t size);

/* ---- Random numbers: the same on every run and machine ---- */

struct rng {
    uint64_t state; /* start it at any seed */
};
/* From 0 to bound - 1. */
size_t rng_below(struct rng *rng, size_t bound);
void rng_fill(struct rng *rng, void *bytes, size_t size);

/* ---- Programs ---- */

struct process;

struct launch {
    const char *const *argv; /* a name without a slash is looked up in PATH */
    const char *const *env;  /* changes to ours: "NAME=value" sets, "NAME" unsets */
    const char *input;       /* stdin; empty if NULL */
    size_t input_size;       /* 0 means strlen(input) */
    bool input_pipe;         /* stdin is a pipe instead; write to process->input */
    const char *terminal;    /* a pseudo-terminal to be its controlling one, and its stdin */
    const char *folder;      /* to run in */
    long soft_files, hard_files, max_file_size, max_memory; /* limits, unless 0 */
    double seconds; /* process_wait fails the test beyond this; 0 means 30 */
    void (*on_end)(const struct process *); /* called as soon as its end is seen */
};

struct process {
    pid_t pid;  /* leads a process group of its own */
    int input;  /* see input_pipe; process_wait closes it unless you set it to -1 */
    int status; /* the exit status, or 128 plus the signal that killed it */
    char *out, *err;
    size_t out_size, err_size;
    long peak_kib;
    /* Private. */
    const char *name;
    int out_fd, err_fd;
    double seconds;
    bool ended;
    void (*on_end)(const struct process *);
};

/* The child inherits no proxy or PRACTICE_ variables, and no descriptor beyond the first three. */
struct process *process_start(struct launch launch);
/* Brings `out` and `err` up to date, and returns whether it still runs. */
bool process_poll(struct process *process);
/* Waits until stdout holds `text`. */
void process_expect(struct process *process, const char *text);
/* Signals its whole group, as a terminal does. */
void process_signal(struct process *process, int signal);
/* Waits for the end. What else is left in its group is killed when the test ends. */
struct process *process_wait(struct process *process);
/* process_start, then process_wait. */
struct process *process_run(struct launch launch);
/* How many threads it has now, with those of its descendants. */
long process_threads(const struct process *process);
/* Whether it and its descendants stay asleep for half a second, within the next three. A busy loop
 * does not, and nor does one that polls between short sleeps. */
bool process_sleeps(const struct process *process);

/* ---- Servers, each on a free loopback port ---- */

struct test_server {
    const char *url; /* such as http://127.0.0.1:40123 */
    int port;
    const char *certificate; /* of a TLS server: the file that a client must trust */
    struct process *process; /* NULL for a scripted server */
};

struct practice_stats {
    long requests, connections, in_flight, peak_in_flight, rejected;
};

/* The practice server. `options` is NULL or such as ARGS("--hosts", "3"). */
struct test_server practice_start(const char *const *options);
void practice_stop(struct test_server server);
/* Of all its addresses, or of one such as "127.0.0.2". */
struct practice_stats practice_stats(struct test_server server);
struct practice_stats practice_host_stats(struct test_server server, const char *address);
void practice_reset(struct test_server server);

/* nghttpd, serving `folder` over HTTPS and HTTP/2 with a new self-signed certificate for 127.0.0.1
 * and localhost. After process_poll, its stdout is a log of each frame, tagged [id=CONNECTION]. */
struct test_server tls_start(const char *folder);

/* What a scripted server sends, byte for byte, when a request's headers ask for `path`. */
struct script {
    const char *path; /* NULL matches any; the first match wins, and no match means a close */
    const char *reply;
    size_t size;    /* 0 means strlen(reply) */
    bool keep_open; /* wait for another request, where the default is to close */
};
struct test_server script_start(const struct script *scripts, size_t count);

/* ---- Bare sockets on 127.0.0.1 ---- */

/* A socket bound to a free port. Until you call listen on it, connections there are refused. */
int loopback_bind(int *port);
int loopback_connect(int port);
/* Sends `request` and returns all that comes before the close, and a NUL. `size` may be NULL. */
char *loopback_exchange(int port, const char *request, size_t *size);

#endif
