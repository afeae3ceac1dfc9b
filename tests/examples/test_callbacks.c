#include <criterion/criterion.h>
#include <string.h>

#include "example.h"

TestSuite(callbacks, .timeout = 60);

Test(callbacks, timers_fire_by_deadline_and_a_stopped_one_never_does) {
    expect_example("04_callbacks/examples/timers", "timers started\n"
                                                   "no delay\n"
                                                   "tick 1\n"
                                                   "tick 2\n"
                                                   "tick 3\n"
                                                   "done, so the alarm is stopped\n"
                                                   "nothing left to wait for\n");
}

Test(callbacks, a_failure_skips_along_the_chain_until_it_is_recovered) {
    expect_example("04_callbacks/examples/chain", "the chain is built\n"
                                                  "got Ada Example, asking for /api/users/2\n"
                                                  "got Ben Example, asking for /status/500\n"
                                                  "Remote I/O error, asking for /api/users/4\n"
                                                  "got Dev Example, asking for /api/users/5\n"
                                                  "finished with Eve Example\n");
}

Test(callbacks, all_gives_values_in_the_order_asked_after_every_arrival) {
    const char *output = run_example("04_callbacks/examples/all");
    cr_assert_eq(count_occurrences(output, " arrived\n"), 3, "%s", output);
    const char *last = strstr(output, "all: ");
    cr_assert_not_null(last, "%s", output);
    cr_assert_str_eq(last, "all: Ada Example, Ben Example, Cleo Example\n");
}

Test(callbacks, the_look_up_is_the_same_in_callbacks_futures_and_tasks) {
    const char *expected = "Ada Example is in team Sockets\n"
                           "/status/404: Remote I/O error\n";
    expect_example("04_callbacks/examples/lookup_callbacks", expected);
    expect_example("04_callbacks/examples/lookup_futures", expected);
    expect_example("05_coroutines/examples/lookup_tasks", expected);
}

Test(callbacks, an_example_without_its_server_says_how_to_run_it) {
    const char *program = BUILD_DIR "/04_callbacks/examples/chain";
    struct process *example = process_run((struct launch){.argv = ARGS(program)});
    cr_assert_eq(example->status, 2);
    cr_assert_str_empty(example->out);
    cr_assert_not_null(strstr(example->err, textf("practice-server -- %s", program)));
}
