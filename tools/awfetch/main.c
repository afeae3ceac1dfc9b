/* awfetch: fetches a list of URLs, or crawls a site. Data goes one way:
 *
 *     source (list | crawl) -> scheduler -> fetch -> aw_queue -> writer
 *
 * Each station has a header of its own and owns its state. All run on one thread, so none needs a
 * lock. This file builds them and joins them up. A function that can fail returns 0 or a negative
 * errno. */
#include <locale.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "clock.h"
#include "descriptors.h"
#include "fatal.h"
#include "fetch.h"
#include "interrupt.h"
#include "options.h"
#include "progress.h"
#include "trace.h"

enum { IDLE_CONNECTIONS = 256 };

/* What main owns. No station sees it. */
struct program {
    struct settings settings;
    struct list list;
    struct resume resume;
    FILE *trace;
    struct tally tally;
    struct stations stations;
    struct fetcher fetcher;
    bool new_folder;
};

static int run_source(void *arg) {
    struct source *source = arg;
    int error = source->run(source);
    scheduler_end_input(source->stations.scheduler);
    return error;
}

/* A task that fails cancels the group, and so does Ctrl-C. The writer still empties its queue. */
static int run_pipeline(struct fetcher *fetcher) {
    const struct stations *stations = &fetcher->source->stations;
    aw_group outer, inner;
    aw_group_open(&outer);
    aw_spawn(&outer, writer_run, stations->writer);

    aw_group_open(&inner);
    aw_spawn(&inner, run_source, fetcher->source);
    if (!stations->settings->quiet)
        aw_spawn(&inner, progress_run, fetcher);
    int error = fetch_all(fetcher);
    aw_group_cancel(&inner);
    int source_error = aw_group_close(&inner);

    writer_end_input(stations->writer);
    int writer_error = aw_group_close(&outer);
    return writer_error ? writer_error : source_error ? source_error : error;
}

static int open_trace(struct program *program) {
    const char *path = program->settings.trace;
    if (is_same_file(program->resume.fd, path))
        return fatal(EXIT_USAGE, "--trace would overwrite %s; name another file", path);
    int error = trace_open(path, &program->trace);
    return error ? fatal(EXIT_USAGE, "cannot write %s: %s", path, strerror(-error)) : 0;
}

/* Every usage error is found before the first request. */
static int open_files(struct program *program) {
    const struct settings *settings = &program->settings;
    struct list *list = &program->list;
    int error = list_open(list, settings);
    bool scan =
        list->start >= 0 && !settings->crawl && (settings->results || isatty(STDERR_FILENO));
    if (error || (scan && (error = list_scan(list, NULL, NULL))))
        return error;
    if (settings->output) {
        program->new_folder = access(settings->output, F_OK) < 0;
        if ((error = output_folder_open(settings->output, &program->fetcher.folder)))
            return fatal(EXIT_USAGE, "cannot use the folder %s: %s", settings->output,
                         strerror(-error));
    }
    if ((error = resume_open(&program->resume, list, program->fetcher.folder)) ||
        (settings->trace && (error = open_trace(program))))
        return error;
    program->tally.total = list->fingerprint.count;
    program->tally.summary.earlier = program->resume.done;
    return scan ? resume_remember(&program->resume, &list->fingerprint) : 0;
}

static int open_stations(struct program *program) {
    const struct settings *settings = &program->settings;
    struct budget budget =
        descriptors_budget(settings->concurrency, IDLE_CONNECTIONS, LOOKUP_DESCRIPTORS);
    if (budget.requests < settings->concurrency && !settings->quiet)
        fprintf(stderr, "awfetch: the limit on open files allows %zu requests at once\n",
                budget.requests);
    struct limits limits = {.slots = budget.requests,
                            .per_host = settings->per_host,
                            .delay = settings->delay,
                            .retries = settings->retries,
                            .crawl = settings->crawl,
                            .descriptors = budget.spare - budget.connections / 16,
                            .descriptors_each = settings->output != NULL};
    if (limits.descriptors < LOOKUP_DESCRIPTORS + limits.descriptors_each)
        return fatal(EXIT_USAGE, "the limit on open files is too low; see ulimit -n");

    struct fetcher *fetcher = &program->fetcher;
    program->stations = (struct stations){
        settings,
        &program->list,
        &program->resume,
        scheduler_open(&limits),
        writer_open(settings, program->resume.fd, program->trace, &program->tally),
        &program->tally};
    fetcher->source = (settings->crawl ? crawl_open : list_source_open)(&program->stations);
    aw_http_options options = {.timeout = settings->timeout,
                               .connections = budget.connections,
                               .cacert = settings->cacert,
                               .no_cookies = settings->no_cookies,
                               .no_netrc = settings->no_netrc,
                               .user_agent = AGENT "/" AWAIT_VERSION};
    return aw_http_open(&options, &fetcher->client);
}

static int awfetch(void *arg) {
    struct program *program = arg;
    struct fetcher *fetcher = &program->fetcher;
    int error = open_files(program);
    if (!error)
        error = open_stations(program);
    if (!error)
        error = run_pipeline(fetcher);

    const struct summary *summary = &program->tally.summary;
    bool bad_usage = fatal_status() == EXIT_USAGE && summary->ok + summary->failed == 0;
    tally_hide(&program->tally);
    if (!bad_usage)
        tally_summarize(&program->tally);

    if (fetcher->source)
        fetcher->source->close(fetcher->source, !bad_usage);
    aw_http_close(fetcher->client);
    scheduler_close(program->stations.scheduler);
    writer_close(program->stations.writer);
    resume_close(&program->resume, bad_usage);
    if (bad_usage && program->new_folder)
        rmdir(program->settings.output);
    if (program->trace && trace_close(program->trace) < 0)
        fatal(EXIT_SOME_FAILED, "cannot write %s", program->settings.trace);
    return error;
}

static int until_interrupt(void *program) {
    int error = interrupt_catch(SIGINT);
    if (!error)
        error = interrupt_catch(SIGTERM);
    return error ? error : aw_until_readable(interrupt_fd(), awfetch, program);
}

int main(int argc, char **argv) {
    /* Static, so that a leak checker sees what is in it as in use until the end. */
    static struct program program = {.resume.fd = -1, .fetcher.folder = -1};
    settings_parse(&program.settings, argc, argv);
    program.tally.began = clock_now();
    setlocale(LC_CTYPE, "C.UTF-8"); /* for host names and file names that are not ASCII */
    /* Every request frees its buffers. Given back to the kernel, they would be faulted in again. */
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
    descriptors_raise_limit();
    interrupt_init();

    int error = aw_run(until_interrupt, &program);

    if (error && error != -EINTR)
        fatal(EXIT_SOME_FAILED, "%s", strerror(-error));
    fatal_print();
    if (error == -EINTR) {
        bool resumable = program.resume.regular && !program.settings.crawl;
        fprintf(stderr, "awfetch: interrupted%s\n", resumable ? "; --resume fetches the rest" : "");
        return EXIT_INTERRUPTED;
    }
    return fatal_status() ? fatal_status() : program.tally.summary.failed ? EXIT_SOME_FAILED : 0;
}
