/* How much is in flight, as the server sees it; the order of results; and Ctrl-C. */
#include <sys/select.h>

#include "conformance.h"

enum { PAST_FD_SETSIZE = FD_SETSIZE + 50 };

/* Starts `launch` on URLs that are never answered, and expects exactly `wanted` to be asked for. */
static void hold_in_flight(struct launch launch, size_t urls, long wanted) {
    WAIT_UNTIL(practice_stats(server).in_flight == 0);
    practice_reset(server);
    launch.input = repeated(at("/bytes/1?fault=hang"), urls);
    start_with(launch);
    for (double start = test_clock(); practice_stats(server).in_flight < wanted; test_pause(0.01))
        EXPECT(process_poll(process) && test_clock() - start < 30,
               "%ld requests in flight at once, but the server saw %ld", wanted,
               practice_stats(server).peak_in_flight);
    test_pause(0.05); /* time for one too many to show */
    interrupt();
    long requests = practice_stats(server).requests;
    EXPECT(requests == wanted, "%ld requests while none is answered, not %ld", wanted, requests);
    EXPECT(process->out_size == 0, "no result for a URL that Ctrl-C left unfinished");
}

#define LONG_TIMEOUT "--json", "--timeout", "100", "-i", "-"

CASE(one_url_is_in_flight_at_a_time, ONE_BY_ONE, ANY) {
    hold_in_flight((struct launch){.argv = ARGS(LONG_TIMEOUT)}, 5, 1);
}

CASE(every_url_is_in_flight_at_once_whatever_the_soft_limit, ALL_AT_ONCE, ANY) {
    long count = program.traits & SELECT ? 300 : PAST_FD_SETSIZE;
    NEED_DESCRIPTORS(count + 50);
    hold_in_flight((struct launch){.argv = ARGS(LONG_TIMEOUT), .soft_files = 64}, count, count);
}

CASE(c_is_how_many_are_in_flight_and_5_by_default, LIMIT, ANY) {
    hold_in_flight((struct launch){.argv = ARGS(LONG_TIMEOUT, "-c", "1")}, 20, 1);
    hold_in_flight((struct launch){.argv = ARGS(LONG_TIMEOUT)}, 20, 5);
    hold_in_flight((struct launch){.argv = ARGS(LONG_TIMEOUT, "-c", "12")}, 20, 12);
    hold_in_flight((struct launch){.argv = ARGS(LONG_TIMEOUT, "-c", "1000")}, 3, 3);
}

CASE(c_holds_as_urls_come_and_go, LIMIT, ANY) {
    const char *good = at("/bytes/1?delay=5&limit=3"), *bad = at("/bytes/9?fault=cut&limit=3");
    run_with((struct launch){.argv = ARGS(LONG_TIMEOUT, "-c", "3"),
                             .input = repeated(textf("%s\n%s\nhttp://", good, bad), 20)});
    EXPECT(count_ok(results(60), 60) == 20,
           "the 20 good URLs to be ok: a failure frees its slot too");
    long peak = practice_stats(server).peak_in_flight;
    EXPECT(peak <= 3, "at most 3 in flight, but the server saw %ld", peak);
}

CASE(time_in_a_queue_is_no_part_of_the_timeout, ANY, ALL_AT_ONCE) {
    FOR_EACH_SCALE {
        run_with(
            (struct launch){.argv = ARGS("--json", "-i", "-", "--timeout", textf("%g", 0.3 * scale),
                                         program.traits & LIMIT ? "-c" : NULL, "1"),
                            .input = repeated(at(textf("/bytes/1?delay=%d", 60 * scale)), 8)});
        if (process->status == 0)
            break;
    }
    EXPECT(count_ok(results(8), 8) == 8,
           "all to be ok: each URL's timeout starts when the URL does");
}

CASE(select_fails_only_the_urls_past_fd_setsize, SELECT, ANY) {
    NEED_DESCRIPTORS(PAST_FD_SETSIZE + 50);
    FOR_EACH_SCALE {
        run_with((struct launch){
            .argv = ARGS(LONG_TIMEOUT),
            .input = repeated(at(textf("/bytes/1?delay=%d", 300 * scale)), PAST_FD_SETSIZE)});
        if (process->status != 0)
            break;
    }
    const struct result *result = results(PAST_FD_SETSIZE);
    size_t good = count_ok(result, PAST_FD_SETSIZE);
    EXPECT(good > FD_SETSIZE - 50 && good < PAST_FD_SETSIZE,
           "about %d URLs to be ok and the rest to fail, not %zu ok", FD_SETSIZE, good);
    for (size_t i = 0; i < PAST_FD_SETSIZE; i++)
        if (!result[i].ok)
            expect_failed(&result[i], "select cannot watch its descriptor", ARGS("FD_SETSIZE"));
}

CASE(running_out_of_descriptors_fails_only_the_urls_without_one, ALL_AT_ONCE, ANY) {
    run_with((struct launch){.argv = ARGS(LONG_TIMEOUT),
                             .input = repeated(at("/bytes/1?delay=100"), 80),
                             .hard_files = 40});
    const struct result *result = results(80);
    EXPECT(count_ok(result, 80) >= 20, "the URLs that got one of the 40 descriptors to be ok");
    for (size_t i = 0; i < 80; i++)
        if (!result[i].ok)
            expect_failed(&result[i], "ulimit -n is 40", ARGS("open files", "descriptor"));
}

CASE(many_hosts_fit_in_a_few_descriptors, ANY, ALL_AT_ONCE) {
    server = practice_start(ARGS("--hosts", "100"));
    const char *list = "";
    for (int host = 1; host <= 100; host++)
        list = textf("%shttp://127.0.0.%d:%d/bytes/%d\n", list, host, server.port, host);
    run_with((struct launch){
        .argv = ARGS(LONG_TIMEOUT, "--output", temp_folder()), .input = list, .hard_files = 40});
    expect_all_ok(100);
    for (int host = 1; host <= 100; host += 33)
        EXPECT(practice_host_stats(server, textf("127.0.0.%d", host)).requests == 1,
               "each request to go to its own URL's host");
}

CASE(c_beyond_the_descriptors_slows_down_and_fails_no_url, LIMIT | KEEP_ALIVE, ANY) {
    run_with((struct launch){.argv = ARGS(LONG_TIMEOUT, "-c", "1000"),
                             .input = repeated(at("/bytes/1?delay=20"), 60),
                             .hard_files = 40});
    expect_all_ok(60);
}

static void expect_result_before_a_slow_one(void) {
    const char *slow = at("/bytes/1?fault=hang"), *quick = at("/bytes/22");
    start_with((struct launch){.argv = program.traits & LIMIT
                                           ? ARGS(LONG_TIMEOUT, "-c", "2", slow, quick)
                                           : ARGS(LONG_TIMEOUT, slow, quick)});
    process_expect(process, "/bytes/22");
    interrupt();
}

CASE(results_print_as_they_finish, ALL_AT_ONCE, IN_ORDER) {
    expect_result_before_a_slow_one();
}

CASE(a_slow_url_holds_only_its_own_slot, LIMIT, IN_ORDER) {
    expect_result_before_a_slow_one();
}

CASE(gather_prints_in_the_order_given, IN_ORDER, ANY) {
    RUN("--json", at("/bytes/1?delay=200"), at("/bytes/1?delay=100"), "http://", at("/bytes/1"));
    const struct result *result = results(4);
    for (size_t i = 0; i < 4; i++)
        EXPECT(result[i].place == i, "results in the order of the URLs, however they finish");
}

CASE(ctrl_c_prints_what_finished_and_leaves_no_partial_file, ANY, ANY) {
    const char *folder = temp_folder(), *saved = textf("%s/0", folder);
    start_with((struct launch){.argv = ARGS(LONG_TIMEOUT, "--output", folder, at("/bytes/22"),
                                            at("/bytes/99999?fault=drip&pause=5"))});
    if (!(program.traits & IN_ORDER))
        process_expect(process, "/bytes/22");
    WAIT_WHILE_RUNNING(file_read(saved, NULL) && practice_stats(server).requests == 2);
    test_pause(0.02); /* time for some of the second body to be written */
    interrupt();
    EXPECT(count_occurrences(process->out, "\n") == 1 && strstr(process->out, "/bytes/22"),
           "a result for the finished URL, and none for the other");
    EXPECT(strstr(process->err, "1 ok, 0 failed"), "a summary with \"1 ok, 0 failed\"");
    EXPECT(folder_count(folder) == 1, "only the finished body in the output folder");
    WAIT_UNTIL(practice_stats(server).in_flight == 0); /* no worker lives on */
}
