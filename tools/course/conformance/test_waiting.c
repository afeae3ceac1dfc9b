/* How a program waits, as the kernel sees it. */
#include "conformance.h"

/* Leaves the program with one reply finished, one half read and one not begun. A program that takes
 * its URLs one at a time gets as far as the second. */
static void start_waiting(void) {
    start_with((struct launch){.argv = ARGS("--json", "--timeout", "100", at("/bytes/1"),
                                            at("/bytes/9?fault=drip&pause=60000"),
                                            at("/bytes/1?fault=hang"))});
    long requests = program.traits & (ALL_AT_ONCE | LIMIT) ? 3 : 2;
    WAIT_WHILE_RUNNING(practice_stats(server).requests >= requests);
}

CASE(it_sleeps_while_the_server_is_silent, SLEEPS, ANY) {
    start_waiting();
    EXPECT(process_sleeps(process),
           "the program to sleep while no socket is ready, but it kept running or waking. Look for "
           "a retry on EAGAIN, a short timeout in select or epoll_wait, or a socket that is still "
           "watched for writing after its request has gone");
}

CASE(it_waits_on_one_thread, ONE_THREAD, ANY) {
    start_waiting();
    long threads = process_threads(process);
    EXPECT(threads == 1,
           "one thread to do all the waiting, but the program and its child processes have %ld",
           threads);
}
