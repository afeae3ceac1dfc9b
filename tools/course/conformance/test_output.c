/* What a run prints and saves. */
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "conformance.h"

CASE(json_reports_each_url_as_given, ANY, ANY) {
    const char *odd = textf("HTTP://127.0.0.1:%d/bytes/7?quote=\"\\&delay=50#end", server.port);
    RUN("--json", odd, at("/status/404"), at("/status/201"), at("/status/503"));
    const struct result *result = results(4);
    expect_ok(&result[0], 7);
    EXPECT(strcmp(result[0].url, odd) == 0, "\"url\" exactly as given: %s", odd);
    EXPECT(result[0].seconds >= 0.049, "\"seconds\" to include the server's 50 ms");
    expect_failed(&result[1], "a 404 is no success", ARGS("404"));
    static const long statuses[] = {200, 404, 201, 503};
    for (int i = 0; i < 4; i++)
        EXPECT(result[i].status == statuses[i] && result[i].ok == (statuses[i] < 300),
               "status %ld at index %d, and only a 2xx to be ok", statuses[i], i);
    EXPECT(practice_stats(server).requests == 4, "one request for each URL, and no retries");
}

static void expect_summary(void) {
    expect_status(1, "some URL failed");
    EXPECT(strstr(process->err, "2 ok, 1 failed") && strstr(process->err, "wall") &&
               strstr(process->err, "CPU"),
           "a summary on stderr with \"2 ok, 1 failed\", the wall time and the CPU time");
}

CASE(results_go_to_stdout_and_the_summary_to_stderr, ANY, ANY) {
    const char *urls[] = {at("/bytes/1"), at("/bytes/2"), at("/status/404")};
    RUN(urls[0], urls[1], urls[2]);
    expect_summary();
    EXPECT(count_occurrences(process->out, "\n") == 3, "three lines on stdout, one for each URL");
    for (int i = 0; i < 3; i++)
        EXPECT(strstr(process->out, urls[i]), "a line for %s", urls[i]);

    RUN("--quiet", urls[0], urls[1], urls[2]);
    expect_summary();
    EXPECT(process->out_size == 0, "--quiet to print only the summary");
}

/* The first result alone is more than the pipe holds. The second reply comes while nobody reads,
 * and is too long to be taken in at once. */
CASE(a_reader_that_stalls_gets_every_result_and_no_url_is_blamed, ANY, ANY) {
    const char *pipeline = "\"$0\" --json --timeout $1 \"$2\" \"$3\" | { sleep $4; cat; }";
    const char *long_url = textf("%s#%070000d", at("/bytes/1"), 0);
    RUN("--json", long_url);
    results(1);
    FOR_EACH_SCALE {
        const char *late = at(textf("/bytes/300000?delay=%d", 50 * scale));
        start_in_shell(pipeline,
                       ARGS(textf("%g", 0.2 * scale), long_url, late, textf("%g", 0.3 * scale)));
        process_wait(process);
        if (strstr(process->err, "2 ok"))
            break;
    }
    EXPECT(count_occurrences(process->out, "\n") == 2 && strstr(process->err, "2 ok"),
           "both to be ok and printed, though nobody read stdout for longer than --timeout");
}

CASE(a_reader_that_leaves_stops_the_run, ANY, IN_ORDER) {
    const char *pipeline =
        "{ \"$0\" --timeout 100 \"$1\" \"$2\"; echo status $? >&2; } | head -c 1";
    const char *long_url = textf("%s#%0120000d", at("/bytes/1"), 0);
    start_in_shell(pipeline, ARGS(long_url, at("/bytes/1?fault=hang")));
    process_wait(process);
    EXPECT(strstr(process->err, "status 1\n"), "status 1 at once, with stdout gone");
}

CASE(a_second_control_c_ends_the_wait_for_a_reader, KEEP_ALIVE, ANY) {
    const char *fifo = textf("%s/fifo", temp_folder()),
               *long_url = textf("%s#%070000d", at("/bytes/1"), 0);
    mkfifo(fifo, 0600);
    struct pollfd reader = {.fd = open(fifo, O_RDONLY | O_NONBLOCK), .events = POLLIN};
    start_in_shell("exec \"$0\" --timeout 100 \"$1\" \"$2\" >\"$3\"",
                   ARGS(long_url, at("/bytes/1?fault=hang"), fifo));
    WAIT_WHILE_RUNNING(poll(&reader, 1, 0) == 1 && practice_stats(server).in_flight == 1);
    process_signal(process, SIGINT);
    WAIT_UNTIL(practice_stats(server).in_flight == 0);
    test_pause(0.2); /* sooner could count as an echo of the first */
    interrupt();
}

CASE(output_creates_its_folder_and_saves_only_good_bodies, ANY, ANY) {
    const char *folder = textf("%s/new", temp_folder());
    RUN("--json", "--output", folder, at("/status/404"), at("/bytes/9"),
        at("/bytes/600000?fault=cut"));
    expect_ok(&results(3)[1], 9);
    EXPECT(file_read(textf("%s/1", folder), NULL), "the good body to be saved as DIR/1");
    EXPECT(folder_count(folder) == 1, "no file for an error page or for half a body");
}

CASE(a_body_that_cannot_be_saved_is_a_failure, ANY, ANY) {
    const char *folder = temp_folder();
    file_write(folder, "0/in the way", "", 0);
    RUN("--json", "--output", folder, at("/bytes/9"), at("/bytes/5"));
    const struct result *result = results(2);
    expect_failed(&result[0], "DIR/0 is a folder, so its body was not saved", NULL);
    expect_ok(&result[1], 5);
    EXPECT(folder_count(folder) == 2, "no temporary file to be left behind");
}

/* Returns the number in a CSV's column, in the row that starts with `index`; -1 if there is none.
 */
static double cell(const char *csv, int index, const char *column) {
    const char *heading = strstr(csv, column), *field = strstr(csv, textf("\n%d,", index));
    EXPECT(heading && field, "the trace to have a column \"%s\" and a row for index %d:\n%s",
           column, index, csv);
    field++;
    for (; csv < heading; csv++) {
        if (*csv == ',') {
            field += strcspn(field, ",\n");
            field += *field == ',';
        }
    }
    return *field >= '0' && *field <= '9' ? strtod(field, NULL) : -1;
}

CASE(the_trace_has_each_step_of_each_url_in_order, ANY, ANY) {
    const char *path = textf("%s/trace.csv", temp_folder()), *url = at("/bytes/1?delay=50");
    int port;
    loopback_bind(&port);
    RUN("--json", "--trace", path, url, url, textf("http://127.0.0.1:%d/", port));
    results(3);
    const char *csv = file_read(path, NULL);
    EXPECT(csv && count_occurrences(csv, "\n") == 4, "a CSV file with a heading and three rows");
    for (int i = 0; i < 2; i++) {
        double last = 0;
        for (const char *const *step = ARGS("queued", "connected", "sent", "answered", "done");
             *step; step++) {
            double time = cell(csv, i, *step);
            EXPECT(time >= last, "\"%s\" of index %d to be no earlier than the step before:\n%s",
                   *step, i, csv);
            last = time;
        }
        EXPECT(cell(csv, i, "answered") - cell(csv, i, "queued") >= 0.049,
               "the server's 50 ms to show before \"answered\":\n%s", csv);
    }
    EXPECT(cell(csv, 2, "connected") < 0 && cell(csv, 2, "answered") < 0 &&
               cell(csv, 2, "done") >= 0,
           "a refused URL to be done without being connected or answered:\n%s", csv);
}

static void expect_harmless(const char *text, size_t size) {
    for (size_t i = 0; i < size; i++)
        EXPECT(text[i] == '\n' || ((unsigned char)text[i] >= ' ' && text[i] != '\x7f'),
               "no control character in the output, where a terminal would obey it");
    EXPECT(!strstr(text, "\xC2\x9B"), "no U+009B in the output: to a terminal it is ESC [");
    EXPECT(is_valid_utf8(text, size), "the output to be UTF-8, whatever a server sends");
}

#define NASTY "\033[2J\033]0;title\a\xC2\x9B\xFF\xFE\"\\"

CASE(bytes_from_servers_and_urls_never_reach_a_terminal_raw, ANY, ANY) {
    static const struct script scripts[] = {
        {.path = "/reason", .reply = "HTTP/1.1 500 " NASTY "\r\nContent-Length: 0\r\n\r\n"},
        {.path = "/target",
         .reply = "HTTP/1.1 302 Found\r\nLocation: /" NASTY "\r\nContent-Length: 0\r\n\r\n"},
        {.path = "/chunk",
         .reply = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" NASTY "\r\n"},
        {.reply = NASTY "\r\n\r\n"},
    };
    server = script_start(scripts, 4);
    const char *list = textf("%s\n%s\n%s\n%s\n%s\n", at("/reason"), at("/target"), at("/chunk"),
                             at("/garbage"), at("/" NASTY));
    for (int json = 0; json < 2; json++) {
        run_with((struct launch){.argv = ARGS("-i", "-", json ? "--json" : NULL), .input = list});
        expect_status(1, "none of these replies is good");
        expect_harmless(process->out, process->out_size);
        expect_harmless(process->err, process->err_size);
    }
    EXPECT(count_ok(results(5), 5) == 0, "none of these replies to be ok");
}
