/* The documented libpq example, against the server of with-postgres.sh. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"

static const char client[] = BUILD_DIR "/tests/postgres_client";

#define QUERY(...) process_run((struct launch){.argv = ARGS(client, conninfo(), __VA_ARGS__)})

TestSuite(libpq, .timeout = 60);

static const char *conninfo(void) {
    const char *text = getenv("TEST_POSTGRES");
    cr_assert(text, "run this suite with make check-libraries");
    return text;
}

Test(libpq, queries_overlap) {
    /* Each waits until the other has made its table, so one after the other they would never end.
     */
    const char *query = "CREATE TABLE seen_%d (); COMMIT; DO $$ BEGIN "
                        "WHILE NOT EXISTS (SELECT FROM pg_class WHERE relname = 'seen_%d') LOOP "
                        "PERFORM pg_sleep(0.01); END LOOP; END $$; SELECT 'met'";
    struct process *process = QUERY(textf(query, 1, 2), textf(query, 2, 1));
    cr_assert_eq(count_occurrences(process->out, "met\n"), 2, "%s", process->err);
}

Test(libpq, a_large_query_and_a_large_result_arrive_whole) {
    struct process *process = QUERY(textf("SELECT repeat('%120000s', 40)", "x"));
    cr_assert_eq(process->out_size, 120000 * 40 + 1, "%s", process->err);
}

Test(libpq, later_connections_reuse_the_numbers_that_libpq_has_closed) {
    const char *argv[2 + 60 + 1] = {client, conninfo()};
    for (int i = 0; i < 60; i++)
        argv[2 + i] = "SELECT 'row'";
    cr_assert_eq(count_occurrences(process_run((struct launch){.argv = argv})->out, "row\n"), 60);
}

Test(libpq, an_error_is_reported) {
    struct process *process = QUERY("SELECT 1/0");
    cr_assert(process->status == 1 && strstr(process->err, "division by zero"));
}
