/* Linked into every suite: settings for the process that starts the tests. */
#include <criterion/criterion.h>
#include <criterion/hooks.h>
#include <criterion/internal/ordered-set.h>

enum { DEFAULT_TIMEOUT_SECONDS = 120 };

static bool is_runner;

ReportHook(PRE_ALL)(struct criterion_test_set *all) {
    is_runner = true;
    FOREACH_SET(struct criterion_suite_set * set, all->suites) {
        if (!set->tests || (set->suite.data && set->suite.data->timeout > 0))
            continue;
        FOREACH_SET(struct criterion_test * test, set->tests) {
            if (test->data->timeout == 0)
                test->data->timeout = DEFAULT_TIMEOUT_SECONDS;
        }
    }
}

/* Criterion's runner leaks when tests with different timeouts overlap. No test runs in that
 * process, so only it is excused. */
int __lsan_is_turned_off(void) { // NOLINT(*-reserved-identifier,cert-dcl*): the sanitizer's name
    return is_runner;
}
