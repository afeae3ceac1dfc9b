#include <criterion/criterion.h>

#include "example.h"

TestSuite(generators, .timeout = 60);

Test(generators, two_take_turns_until_each_has_finished) {
    expect_example("05_coroutines/examples/interleave", "red: 2\n"
                                                        "blue: 4\n"
                                                        "red: 1\n"
                                                        "blue: 3\n"
                                                        "red: lift-off\n"
                                                        "blue: 2\n"
                                                        "blue: 1\n"
                                                        "blue: lift-off\n");
}

Test(generators, each_resume_sends_a_value_in) {
    expect_example("05_coroutines/examples/send_value", "sent 10, got 10\n"
                                                        "sent 20, got 15\n"
                                                        "sent 60, got 30\n");
}

Test(generators, a_nested_wait_is_lost_without_a_stack_of_generators) {
    expect_example("05_coroutines/examples/nested_generators",
                   "with a plain call:\n"
                   "  kettle on\n"
                   "  pour\n"
                   "with a stack of generators:\n"
                   "  kettle on\n"
                   "  (the scheduler is free to run others)\n"
                   "  water boils\n"
                   "  pour\n");
}

Test(generators, both_echo_servers_answer_one_client_while_another_is_mid_line) {
    const char *conversation = "red sends \"hel\"\n"
                               "blue sends \"good morning\\n\"\n"
                               "blue hears 1: good morning\n"
                               "red sends \"lo\\nbye\\n\"\n"
                               "red hears 1: hello\n"
                               "red hears 2: bye\n";
    expect_example("05_coroutines/examples/echo_generators", conversation);
    expect_example("05_coroutines/examples/echo_tasks", conversation);
}

Test(generators, both_stack_switches_keep_a_local_across_a_nested_call) {
    const char *turns = "host: turn 1\nguest: 1\n"
                        "host: turn 2\nguest: 2\n"
                        "host: turn 3\nguest: 3\n"
                        "host: turn 4\nguest: done\n";
    expect_example("05_coroutines/examples/switch_ucontext", turns);
    expect_example("05_coroutines/examples/switch_assembly", turns);
}
