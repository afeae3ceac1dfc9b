#include "schedule.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "catalog.h"
#include "probe.h"
#include "process.h"
#include "results.h"
#include "run.h"
#include "util.h"
#include "workload.h"

enum { MAX_ROUNDS = 11, QUICK_SECONDS = 30, SECONDS_PER_SCENARIO = 42, SPARE_DESCRIPTORS = 16 };

typedef struct {
    const scenario *scenario;
    const point *point;
    const contestant *who;
    result *row;
    double samples[METRICS][MAX_ROUNDS];
    double spent; /* seconds, setting up included */
} entry;

static entry entries[MAX_RESULTS];
static size_t entry_count;
static probed yours, extra; /* without an id if the reader has none */

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void add_sample(entry *next, const run *trial) {
    result *row = next->row;
    set_status(row, trial->status, trial->note ? trial->note : "");
    long n = row->rounds = trial->note ? 1 : row->rounds + 1;
    row->count = trial->count;
    row->server_bound += trial->server_bound;
    for (metric what = WALL; what < METRICS; what++) {
        double *sorted = next->samples[what];
        sorted[n - 1] = trial->values[what];
        qsort(sorted, n, sizeof *sorted, ascending);
        row->of[what] =
            (statistic){(sorted[(n - 1) / 2] + sorted[n / 2]) / 2, sorted[0], sorted[n - 1]};
    }
}

static long count_for(const entry *next) {
    metric cost = next->scenario->cost;
    long count = next->point->count;
    if (cost == CPU_PER_OPERATION && next->who->divisor)
        count /= next->who->divisor;
    return (cost == CPU_PER_OPERATION || cost == CPU_PER_REQUEST) && setting("QUICK") ? count / 4
                                                                                      : count;
}

static const char *reason_to_skip(const entry *next) {
    const contestant *who = next->who;
    const point *job = next->point;
    const char *reason = answer_of(who->skip_if);
    if (reason || (reason = answer_of(next->scenario->skip_if)))
        return reason;
    if ((who == &yours.who && yours.hangs) || (who == &extra.who && extra.hangs))
        return "hangs on four URLs";
    if (who->readers && job->limit && !who->limited)
        return who->sequential ? "one URL at a time" : "does not obey -c";
    long at_once = job->limit || who->role == RUNTIME ? job->limit : job->count;
    /* Programs with -c keep up to 45% of their descriptors in reserve, and run fewer if need be. */
    long needed = at_once / (who->limited ? 0.55 : 1) + host_count(job) + SPARE_DESCRIPTORS;
    long allowed = limit_descriptors(LONG_MAX);
    if (needed > allowed)
        return text("cannot run %s at once: ulimit -Hn is %ld", format_number(at_once), allowed);
    return NULL;
}

/* Saves the time of a run that is sure to be stopped. Start-up is in the smaller run's CPU time,
 * so that is scaled up only once it is large. */
static const char *reason_too_slow(const entry *next) {
    const scenario *scene = next->scenario;
    double seconds = next->who->sequential ? total_delay(scene, next->point) : 0;
    const result *smaller = scene->growing && next->point > scene->points
                                ? find_result(scene->name, next->point[-1].name, next->who->id)
                                : NULL;
    if (smaller && next->who->version && smaller->of[CPU].median > 1e3)
        seconds =
            fmax(seconds, smaller->of[CPU].median / 1e3 * next->point->count / smaller->count);
    if (seconds > scene->time_limit)
        return text("would take about %.0f s", seconds);
    return has_status(smaller, "too slow") ? "as it was with fewer" : NULL;
}

static bool can_run(const entry *next) {
    const char *reason;
    if (next->who->version && !answer_of(next->who->version))
        set_status(next->row, "absent", reason = "not installed");
    else if ((reason = reason_to_skip(next)))
        set_status(next->row, "skipped", reason);
    else if ((reason = reason_too_slow(next)))
        set_status(next->row, "too slow", reason);
    return !reason;
}

static void run_entry(entry *next, double deadline) {
    double start = now(), time_limit = next->scenario->time_limit;
    if (start > deadline)
        return;
    run trial = {next->scenario, next->point, next->who,
                 .time_limit = fmin(time_limit, deadline - start), .count = count_for(next)};
    perform(&trial);
    next->spent += now() - start;
    /* If the suite's time ran out, that says nothing of the contestant. */
    if (!trial.note || now() < deadline)
        add_sample(next, &trial);
}

static bool deserves_repeat(const entry *next, double enough, double deadline) {
    double each = next->spent / next->row->rounds;
    return has_status(next->row, "ok") && next->spent + each <= enough &&
           now() + 1.5 * each < deadline;
}

/* ONLY=03 takes in 03, 03-epoll and 03-curl; ONLY=03-epoll just that one. */
static bool is_wanted(const contestant *who, const point *job) {
    const char *only = setting("ONLY");
    if (!only)
        return !who->thorough || !setting("QUICK") || job->count == 1;
    return has_word(only, who->id) ||
           has_word(only, text("%.*s", (int)strcspn(who->id, "-"), who->id));
}

static void enter(const scenario *scene, const point *job, const contestant *who) {
    result *row = add_result(scene->name, job->name, who->id);
    entries[entry_count++] = (entry){scene, job, who, .row = row};
}

static void enter_scenario(const scenario *scene) {
    for (const point *job = scene->points; job->name; job++) {
        if (job->thorough && setting("QUICK"))
            continue;
        bool plain_list = scene->server <= NGINX && job->count && !scene->retries;
        if (plain_list && yours.who.id)
            enter(scene, job, &yours.who);
        if (plain_list && extra.who.id)
            enter(scene, job, &extra.who);
        const char *ids = job->who ? job->who : scene->who;
        for (char id[32]; next_word(&ids, id);) {
            const char *nearest = yours.who.id ? yours.nearest : extra.nearest;
            const contestant *who = find_contestant(strcmp(id, "nearest") == 0 ? nearest : id);
            if (is_wanted(who, job))
                enter(scene, job, who);
        }
    }
}

static void find_readers_programs(const suite *chosen) {
    const contestant *project = find_contestant("yours");
    if (chosen != &tasks_suite && access(text("%s/project", setting("WORK")), F_OK) == 0)
        yours = answer_of(project->skip_if) ? (probed){*project, .nearest = "01"} : probe(project);
    if (chosen != &tasks_suite && setting("EXTRA"))
        extra = probe(find_contestant("extra"));
    if (chosen == &yours_suite && !yours.who.id && !extra.who.id)
        die("there is no %s/project yet: `make start` creates it", setting("WORK"));
}

/* Nobody tells a crawler how many pages there are, so the others have to. Ours must find them all.
 * A peer may miss 2%, which only makes its job smaller: wget2 misses 3 of git's 218. */
static void compare_crawls(void) {
    for (entry *one = entries; one < entries + entry_count; one++)
        for (entry *other = entries; other < entries + entry_count; other++)
            if (one->who->role == CRAWLER && one->point == other->point &&
                has_status(one->row, "ok") &&
                one->row->count < other->row->count * (one->who->version ? 0.98 : 1))
                set_status(one->row, "failed",
                           text("found %ld of %ld pages", one->row->count, other->row->count));
}

static const char *unexpected_failures(void) {
    const char *lines = "";
    for (const entry *next = entries; next < entries + entry_count; next++)
        if (has_status(next->row, "failed") && !next->who->readers &&
            !has_word(next->point->may_fail, next->who->id))
            lines = text("%s%s failed in %s, %s: %s\n", lines, next->who->id, next->row->scenario,
                         next->row->point, next->row->note);
    return lines;
}

const char *run_suite(const suite *chosen) {
    limit_descriptors(LONG_MAX);
    double start = now();
    double seconds = setting("QUICK") ? fmin(QUICK_SECONDS, chosen->seconds) : chosen->seconds;
    double repeats_until = setting("SCENARIOS") ? start : start + seconds;
    find_readers_programs(chosen);
    for (const scenario *scene = chosen->scenarios; scene->name; scene++)
        if (is_chosen(scene->name)) {
            enter_scenario(scene);
            repeats_until = fmin(repeats_until + SECONDS_PER_SCENARIO, start + seconds);
        }
    if (entry_count == 0)
        die("nobody is left to run: ONLY takes stages (03,04) or the ids in bench/contestants.c");

    bool terminal = isatty(STDERR_FILENO);
    int rounds = setting("ROUNDS") ? atoi(setting("ROUNDS")) : setting("QUICK") ? 1 : MAX_ROUNDS;
    for (int round = 0; round < rounds && round < MAX_ROUNDS; round++) {
        const scenario *shown = NULL;
        for (entry *next = entries; next < entries + entry_count; next++) {
            if (round >= (next->scenario->rounds ? next->scenario->rounds : 3) ||
                !(round ? deserves_repeat(next, chosen->enough, repeats_until) : can_run(next)))
                continue;
            if (terminal || next->scenario != shown)
                fprintf(stderr, "%s[%3.0f s of at most %.0f] round %d: %s%s", terminal ? "\r" : "",
                        now() - start, seconds, round + 1, next->scenario->name,
                        terminal ? text(", %s, %s\033[K", next->point->name, next->who->id) : "\n");
            shown = next->scenario;
            run_entry(next, start + seconds);
        }
    }
    if (terminal)
        fputs("\r\033[K", stderr);
    compare_crawls();
    return unexpected_failures();
}
