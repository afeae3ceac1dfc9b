#include "check.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "nginx.h"
#include "saved.h"
#include "util.h"
#include "workload.h"

const char *line_with(const char *name, const char *words) {
    FILE *file = open_or_die(out_path(name), "r");
    const char *found = "";
    for (char line[400]; !*found && fgets(line, sizeof line, file);)
        if (strstr(line, words))
            found = text("%.*s", (int)strcspn(line, "\n"), line);
    fclose(file);
    return found;
}

/* Each check returns NULL, or what is wrong. */

static const char *check_record(const run *trial, json_t *record, bool *seen) {
    json_int_t index, status, bytes;
    int ok;
    if (json_unpack(record, "{s:I, s:b, s:I, s:I}", "index", &index, "ok", &ok, "status", &status,
                    "bytes", &bytes) != 0)
        return "printed a line that is not a record";
    if (index < 0 || index >= trial->count || seen[index])
        return text("a stray or duplicate record for URL %lld", index);
    seen[index] = true;
    const char *error = json_string_value(json_object_get(record, "error"));
    if (!ok || status != 200)
        return text("URL %lld: %s", index, error ? error : "not ok");
    if (bytes != body_size(trial->point))
        return text("URL %lld: %lld of %ld bytes", index, bytes, body_size(trial->point));
    return NULL;
}

static const char *check_records(const run *trial) {
    FILE *file = open_or_die(out_path("work/stdout"), "r");
    bool *seen = calloc(trial->count, sizeof *seen);
    if (!seen)
        die("out of memory");
    const char *wrong = NULL;
    long count = 0;
    for (char line[4096]; !wrong && fgets(line, sizeof line, file); count++) {
        json_t *record = json_loads(line, 0, NULL);
        wrong = check_record(trial, record, seen);
        json_decref(record);
    }
    free(seen);
    fclose(file);
    return wrong || count == trial->count ? wrong : text("%ld of %ld records", count, trial->count);
}

static const char *check_summary(run *trial, long healthy) {
    long good, failed, bytes;
    if (sscanf(line_with("work/stderr", " ok, "), "%ld ok, %ld failed, %ld bytes", &good, &failed,
               &bytes) != 3)
        return trial->exit_status ? NULL : "printed no summary";
    if (!trial->point->health && failed > 0 && failed == trial->counts.rejected) {
        trial->status = "refused";
        return text("%ld of %ld URLs", failed, trial->count);
    }
    if (good != healthy || good + failed != trial->count)
        return text("%ld of %ld URLs came back", good, healthy);
    long expected = healthy * body_size(trial->point);
    return bytes == expected || failed ? NULL : text("%ld of %ld bytes", bytes, expected);
}

static const char *check_wrk(run *trial) {
    const char *errors = text("%s%s", line_with("work/stdout", "Socket errors"),
                              line_with("work/stdout", "Non-2xx"));
    trial->count = atol(line_with("work/stdout", " requests in "));
    return *errors ? errors : trial->count > 0 ? NULL : "no request was completed";
}

static const char *check_server_counts(const run *trial, long healthy) {
    const point *job = trial->point;
    if (trial->counts.completed != healthy)
        return text("the server answered %ld requests for %ld URLs", trial->counts.completed,
                    healthy);
    /* The server may not yet have seen that a request which timed out is gone. */
    if (trial->who->limited && job->limit && !job->health &&
        trial->counts.peak_in_flight > job->limit)
        return text("had %ld in flight with -c %ld", trial->counts.peak_in_flight, job->limit);
    return NULL;
}

static const char *exit_note(const run *trial) {
    if (trial->exit_status > 128)
        return text("killed: %s", strsignal(trial->exit_status - 128));
    return text("exit status %d: %s", trial->exit_status, line_with("work/stderr", ""));
}

static const char *check_client(run *trial, long healthy) {
    const char *wrong = NULL;
    if (trial->who->role == FETCHER && trial->exit_status <= 1)
        wrong = trial->scenario->records ? check_records(trial) : check_summary(trial, healthy);
    if (!wrong && trial->exit_status != (healthy < trial->count))
        wrong = exit_note(trial);
    return wrong ? wrong : check_server_counts(trial, healthy);
}

static const char *check_run(run *trial) {
    long healthy = healthy_count(trial->point, trial->count);
    bool stopped = trial->exit_status == STOPPED;
    if (trial->scenario->until_healthy && trial->counts.completed == healthy)
        return NULL;
    if (stopped && trial->who->role != SERVER) {
        trial->status = "too slow";
        return text("stopped after %.0f s%s", trial->time_limit,
                    trial->point->health
                        ? text(", with %ld of %ld done", trial->counts.completed, healthy)
                        : "");
    }
    switch (trial->who->role) {
    case SERVER:
        if (stopped && trial->connections < trial->point->limit)
            return text("held %ld of %ld connections", trial->connections, trial->point->limit);
        return stopped ? check_wrk(trial) : exit_note(trial);
    case WRK:
        return trial->exit_status ? exit_note(trial) : check_wrk(trial);
    case RUNTIME:
        if (trial->exit_status == 0 && atol(line_with("work/stdout", "")) != trial->count)
            return "did not complete every operation";
        return trial->exit_status ? exit_note(trial) : NULL;
    case CRAWLER: /* a site's broken links are errors to some crawlers and not to others */
        trial->count = pages_served();
        return trial->count == 0 || trial->exit_status > 128 ? exit_note(trial) : NULL;
    default:
        return check_client(trial, healthy);
    }
}

void check(run *trial) {
    trial->status = "failed";
    trial->note = check_run(trial);
    if (!trial->note && trial->scenario->saves)
        trial->note = trial->point->count ? check_saved_bodies(trial->point) : check_saved_site();
    if (!trial->note)
        trial->status = "ok";
}
