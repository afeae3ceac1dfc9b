/* Which programs are tested: the course's, or the one that CONFORM_PROGRAM names. */
#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#include "conformance.h"

TestSuite(conformance, .timeout = 120);

static const struct program course[] = {
    {"01_blocking/fetch", ONE_BY_ONE | SLEEPS | ONE_THREAD},
    {"01_blocking/fetch_curl", ONE_BY_ONE | HTTPS | SLEEPS | ONE_THREAD},
    {"01_blocking/fetch_threads", LIMIT | SLEEPS},
    {"01_blocking/fetch_processes", LIMIT | SLEEPS},
    {"02_nonblocking/fetch", ALL_AT_ONCE | ONE_THREAD},
    {"02_nonblocking/fetch_curl", ALL_AT_ONCE | HTTPS | ONE_THREAD},
    {"03_select_loop/fetch", ALL_AT_ONCE | SELECT | SLEEPS | ONE_THREAD},
    {"03_select_loop/fetch_curl", ALL_AT_ONCE | SELECT | HTTPS | SLEEPS | ONE_THREAD},
    {"03_select_loop/fetch_epoll", ALL_AT_ONCE | SLEEPS | ONE_THREAD},
    {"03_select_loop/fetch_uring", ALL_AT_ONCE | SLEEPS | ONE_THREAD | IO_URING},
    {"04_callbacks/fetch", ALL_AT_ONCE | SLEEPS | ONE_THREAD},
    {"04_callbacks/fetch_curl", ALL_AT_ONCE | HTTPS | SLEEPS | ONE_THREAD},
    {"04_callbacks/fetch_futures", ALL_AT_ONCE | SLEEPS | ONE_THREAD},
    {"05_coroutines/fetch", ALL_AT_ONCE | SLEEPS | ONE_THREAD},
    {"05_coroutines/fetch_curl", ALL_AT_ONCE | HTTPS | SLEEPS | ONE_THREAD},
    {"05_coroutines/fetch_generators", ALL_AT_ONCE | SLEEPS | ONE_THREAD},
    {"05_coroutines/fetch_gather", ALL_AT_ONCE | IN_ORDER | SLEEPS | ONE_THREAD},
    {"06_semaphore/fetch", LIMIT | KEEP_ALIVE | SLEEPS | ONE_THREAD},
    {"06_semaphore/fetch_curl", LIMIT | KEEP_ALIVE | HTTPS | SLEEPS | ONE_THREAD},
};
enum { COURSE_PROGRAMS = sizeof course / sizeof *course };
_Static_assert(sizeof course <= MAX_PROGRAMS * sizeof *course, "raise MAX_PROGRAMS");

struct program program;
const char *rerun_command;
struct test_server server;

static unsigned parse_traits(const char *text) {
    static const char *const names[] = {"https",      "limit",  "keep-alive", "all-at-once",
                                        "one-by-one", "select", "in-order",   "sleeps",
                                        "one-thread", NULL};
    unsigned traits = 0;
    while (*(text += strspn(text, " ,"))) {
        size_t length = strcspn(text, " ,"), bit = 0;
        while (names[bit] &&
               (strlen(names[bit]) != length || strncmp(text, names[bit], length) != 0))
            bit++;
        if (!names[bit])
            errx(2, "\"%.*s\" is not a trait: see docs/conformance.md", (int)length, text);
        traits |= 1U << bit;
        text += length;
    }
    return traits;
}

/* A program of the course is known by the end of its path, and needs no traits given. */
static unsigned traits_of(const char *path) {
    const char *given = getenv("CONFORM_TRAITS");
    if (given && *given)
        return parse_traits(given);
    for (int i = 0; i < COURSE_PROGRAMS; i++) {
        const char *match = strstr(path, course[i].path);
        if (match && strcmp(match, course[i].path) == 0)
            return course[i].traits;
    }
    return ANY;
}

size_t choose_programs(int *chosen, unsigned with, unsigned without) {
    const char *own = getenv("CONFORM_PROGRAM");
    size_t count = 0;
    for (int i = 0; i < (own ? 1 : COURSE_PROGRAMS); i++) {
        unsigned traits = own ? traits_of(own) : course[i].traits;
        if ((traits & with) == with && !(traits & without))
            chosen[count++] = i;
    }
    return count;
}

const char *why_no_io_uring(void) {
    struct process *probe =
        process_start((struct launch){.argv = ARGS("common/no-uring.sh", BUILD_DIR)});
    process_wait(probe);
    return probe->out_size ? textf("%.*s", (int)probe->out_size - 1, probe->out) : NULL;
}

void begin_case(int number, const char *name) {
    const char *own = getenv("CONFORM_PROGRAM");
    if (own)
        program =
            (struct program){textf("%s%s", strchr(own, '/') ? "" : "./", own), traits_of(own)};
    else
        program =
            (struct program){textf(BUILD_DIR "/%s", course[number].path), course[number].traits};
    const char *traits = getenv("CONFORM_TRAITS");
    rerun_command = textf("make conform PROGRAM=%s%s%s TEST_FLAGS='--filter conformance/%s'",
                          shell_word(program.path),
                          traits && *traits ? textf(" TRAITS=%s", shell_word(traits)) : "",
                          strcmp(BUILD_DIR, "build") == 0 ? "" : " BUILD=" BUILD_DIR, name);
    const char *reason = program.traits & IO_URING ? why_no_io_uring() : NULL;
    if (reason)
        SKIP(reason);
    cr_assert(access(program.path, X_OK) == 0, "%s is missing", program.path);
    server = practice_start(NULL);
}
