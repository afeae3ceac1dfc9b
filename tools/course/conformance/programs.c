/* The program under test, as the environment describes it. */
#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#include "conformance.h"

struct program program;
struct test_server server;

static unsigned parse_traits(const char *text) {
    static const char *const names[] = {"https",      "limit",    "keep-alive", "all-at-once",
                                        "one-by-one", "select",   "in-order",   "sleeps",
                                        "one-thread", "io-uring", NULL};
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

static unsigned given_traits(void) {
    const char *text = getenv("CONFORM_TRAITS");
    return text ? parse_traits(text) : ANY;
}

bool program_suits(unsigned with, unsigned without) {
    return (given_traits() & with) == with && !(given_traits() & without);
}

const char *why_no_io_uring(void) {
    struct process *probe =
        process_start((struct launch){.argv = ARGS("sh", "common/no-uring.sh", BUILD_DIR)});
    process_wait(probe);
    return probe->out_size ? textf("%.*s", (int)probe->out_size - 1, probe->out) : NULL;
}

void begin_case(void) {
    program = (struct program){getenv("CONFORM_PROGRAM"), given_traits()};
    const char *reason = program.traits & IO_URING ? why_no_io_uring() : NULL;
    if (reason)
        check_skip(reason);
    REQUIRE(program.path, "CONFORM_PROGRAM must name a program");
    REQUIRE(access(program.path, X_OK) == 0, "%s is missing", program.path);
    server = practice_start(NULL);
}
