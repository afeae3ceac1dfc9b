/* postgres_client CONNINFO QUERY...: runs the queries at once, each on a connection of its own, and
 * prints their first columns. libpq does the talking, and libawait the waiting.
 *
 *     cc postgres_client.c $(pkg-config --cflags --libs await libpq) */
#include <await.h>
#include <err.h>
#include <libpq-fe.h>
#include <string.h>

enum { MAX_CONNECTIONS = 20, TIMEOUT_SECONDS = 30 };

/* libpq may close its socket and open another, so ask for it each time. */
static int finish_connecting(PGconn *db) {
    int error = PQstatus(db) == CONNECTION_BAD ? -EIO : 0;
    for (int next = PGRES_POLLING_WRITING; !error && next != PGRES_POLLING_OK;) {
        error = aw_wait_ready(PQsocket(db), next == PGRES_POLLING_READING ? AW_READ : AW_WRITE);
        if (!error && (next = PQconnectPoll(db)) == PGRES_POLLING_FAILED)
            error = -EIO;
    }
    return error ? error : PQsetnonblocking(db, 1) ? -EIO : 0;
}

/* The server may talk before it has read the whole query, so while sending we wait for either. */
static int next_result(PGconn *db, PGresult **result) {
    for (int unsent; (unsent = PQflush(db)) || PQisBusy(db);) {
        int error =
            unsent < 0 ? -EIO : aw_wait_ready(PQsocket(db), AW_READ | (unsent ? AW_WRITE : 0));
        if (error || !PQconsumeInput(db))
            return error ? error : -EIO;
    }
    *result = PQgetResult(db);
    return 0;
}

static int print_results(PGconn *db) {
    PGresult *result;
    int error = 0;
    while (!error && !(error = next_result(db, &result)) && result) {
        for (int row = 0; row < PQntuples(result) && PQnfields(result) > 0; row++)
            puts(PQgetvalue(result, row, 0));
        error = PQresultStatus(result) == PGRES_FATAL_ERROR ? -EIO : 0;
        PQclear(result);
    }
    return error;
}

static int run_query(void *arg, size_t index) {
    char **words = arg;
    aw_deadline deadline;
    aw_deadline_begin(&deadline, TIMEOUT_SECONDS);
    PGconn *db = PQconnectStart(words[0]);
    int error = finish_connecting(db);
    if (!error)
        error = PQsendQuery(db, words[1 + index]) ? print_results(db) : -EIO;
    if (error == -EIO)
        fputs(PQerrorMessage(db), stderr);
    PQfinish(db); /* a plain close */
    return aw_deadline_end(&deadline, error);
}

static size_t query_count;

static int run_queries(void *words) {
    return aw_map(MAX_CONNECTIONS, query_count, run_query, words);
}

int main(int argc, char **argv) {
    if (argc < 3)
        errx(2, "usage: postgres_client CONNINFO QUERY...");
    query_count = (size_t)argc - 2;
    int error = aw_run(run_queries, argv + 1);
    if (error && error != -EIO)
        warnx("%s", strerror(-error));
    return error != 0;
}
