/* Runs each test in a process of its own. */
#include <sys/wait.h>
#include <unistd.h>

#include "criterion/criterion.h"

enum { MOST_TESTS = 256, SECONDS_FOR_EACH = 100 };

static struct {
    const char *name;
    void (*body)(void);
} tests[MOST_TESTS];
static int test_count;

void add_test(const char *name, void (*body)(void)) {
    cr_assert(test_count < MOST_TESTS, "raise MOST_TESTS");
    tests[test_count].name = name;
    tests[test_count++].body = body;
}

int main(void) {
    int failed = 0;
    for (int i = 0; i < test_count; i++) {
        pid_t child = fork();
        if (child == 0) {
            alarm(SECONDS_FOR_EACH);
            tests[i].body();
            exit(0);
        }
        int status;
        if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0) {
            fprintf(stderr, "FAILED %s\n", tests[i].name);
            failed++;
        }
    }
    printf("%d passed, %d failed\n", test_count - failed, failed);
    return failed > 0 || test_count == 0;
}
