#include "run.h"

#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "process.h"
#include "saved.h"
#include "util.h"
#include "workload.h"

const char *trace_path(const char *scenario_name, const char *id) {
    return out_path(text("traces/%s-%s.csv", scenario_name, id));
}

/* Writes the list, and sets the variables that contestants' commands use. */
static void prepare(const run *trial, int port) {
    setenv("PORT", text("%d", port), true);
    setenv("LIMIT", text("%ld", trial->point->limit ? trial->point->limit : trial->count), true);
    if (trial->scenario->server == NO_SERVER)
        return;
    setenv("RETRIES", text("%d", trial->scenario->retries), true);
    setenv("TIMEOUT", "30", true);
    setenv("CACERT", text("%s/peers/bundle.pem", setting("BUILD")), true);
    setenv("LIST", out_path("work/urls"), true);
    setenv("TRACE", trace_path(trial->scenario->name, trial->who->id), true);

    if (trial->scenario->saves)
        setenv("SAVED", new_saved_folder(trial->point), true);

    FILE *list = open_or_die(setting("LIST"), "w");
    for (long i = 0; i == 0 || i < trial->count; i++) {
        if (trial->who->role == CURL && trial->scenario->saves)
            fputs("remote-name\n", list);
        fputs(trial->who->role == CURL ? "url = " : "", list);
        print_url(list, trial->scenario, trial->point, port, i);
        fputc('\n', list);
    }
    close_or_die(list);
    setenv("URL", line_with("work/urls", "://"), true);
}

static const char *arguments(const run *trial) {
    const contestant *who = trial->who;
    if (who->role == RUNTIME)
        return text("%s %ld", trial->point->operation, trial->count);
    if (who->role != FETCHER)
        return who->role == SERVER ? "$PORT" : "";
    bool traced = trial->scenario->traced && who->id[0] == '0';
    return text("-i \"$LIST\" --timeout $TIMEOUT %s %s %s %s",
                trial->scenario->records ? "--json" : "--quiet", who->limited ? "-c $LIMIT" : "",
                trial->scenario->server > NGINX ? "--cacert \"$CACERT\"" : "",
                traced ? "--trace \"$TRACE\"" : "");
}

static pid_t start_contestant(const run *trial) {
    const contestant *who = trial->who;
    bool counted = trial->scenario->cost == CALLS_PER_REQUEST;
    const char *saving = trial->scenario->saves ? who->to_save : who->to_discard;
    const char *command = text("\"$BUILD\"/measure \"$OUT\"/work/usage %f %s %s %s %s %s",
                               trial->time_limit, who->forks ? "family" : "one",
                               counted ? "strace -f -c -U calls,name -o \"$OUT\"/work/calls" : "",
                               who->command, saving ? saving : "", arguments(trial));
    /* 1,024 is the usual soft limit, which a fetcher must raise itself. */
    limit_descriptors(who->role == FETCHER ? 1024 : LONG_MAX);
    pid_t pid = start_command(command, trial->scenario->both_cores ? ANY_CORE : MEASURED_CORE,
                              who->role == CURL || who->role == SERVER ? "/dev/null"
                                                                       : out_path("work/stdout"),
                              out_path("work/stderr"));
    limit_descriptors(LONG_MAX);
    return pid;
}

/* Puts a contestant that is a server under wrk. A server that accepts one connection per turn of
 * its loop never empties its backlog under load, so wrk is paused once it has connected. Near the
 * end, the server's descriptors show whether it holds them all: wrk itself would not notice. */
static void apply_load(run *trial, pid_t measure, int port) {
    if (!wait_for_listener(measure, port))
        return;
    pid_t wrk = start_command("wrk --threads 1 --connections $LIMIT --duration 5 --timeout 30"
                              " http://127.0.0.1:$PORT/hello",
                              OTHER_CORE, out_path("work/stdout"), NULL);
    usleep(700000);
    kill(wrk, SIGSTOP);
    usleep(700000);
    kill(wrk, SIGCONT);
    sleep(3);
    const char *held = first_line(text("ls -U /proc/$(pgrep -P %d)/fd | wc -l", measure));
    trial->connections = held ? atol(held) : 0;
    wait_for_process(wrk);
}

static void derive_metrics(run *trial, double wall, double cpu, double memory) {
    double *values = trial->values, count = trial->count;
    const server_counts *counts = &trial->counts;
    for (metric what = WALL; what < METRICS; what++)
        values[what] = NAN;
    if (counts->requests > counts->completed && !trial->point->health)
        values[REFUSED_SHARE] = 100.0 * (counts->requests - counts->completed) / counts->requests;
    else if (trial->point->query && trial->scenario->server == PRACTICE)
        values[REFUSED_SHARE] = 0;
    if (trial->note)
        return;
    if (trial->scenario->cost == CALLS_PER_REQUEST) {
        values[CALLS_PER_REQUEST] = atol(line_with("work/calls", " total")) / count;
        return;
    }
    values[WALL] = wall * 1e3;
    values[CPU] = cpu * 1e3;
    values[MEMORY] = memory / 1e6;
    values[CORE_SHARE] = cpu / wall * 100;
    if (trial->who->role == RUNTIME) {
        values[CPU_PER_OPERATION] = cpu / count * 1e9;
        values[MEMORY_PER_TASK] = memory / count / 1024;
    } else if (!trial->point->health) {
        values[CPU_PER_REQUEST] = cpu / count * 1e6;
        values[RATE] = count / wall;
    }
}

void perform(run *trial) {
    server host = start_server(trial->scenario->server, host_count(trial->point));
    prepare(trial, host.port);
    long healthy = healthy_count(trial->point, trial->count);
    double server_before = server_cpu(&host);
    pid_t measure = start_contestant(trial);
    if (trial->who->role == SERVER)
        apply_load(trial, measure, host.port);
    while (trial->scenario->until_healthy && is_running(measure) &&
           count_requests(&host).completed < healthy)
        usleep(10000);
    if (trial->who->role == SERVER || trial->scenario->until_healthy)
        kill(measure, SIGTERM);

    double wall, cpu, memory;
    if (wait_for_process(measure) != 0 || sscanf(line_with("work/usage", ""), "%d %lf %lf %lf",
                                                 &trial->exit_status, &wall, &cpu, &memory) != 4)
        die("could not measure %s: see %s", trial->who->id, out_path("work/stderr"));
    trial->server_bound = server_cpu(&host) - server_before > 0.85 * wall;
    trial->counts = count_requests(&host);
    stop_server(&host);
    check(trial);
    if (trial->scenario->saves)
        empty_saved_files();
    derive_metrics(trial, wall, cpu, memory);
}
