#include "batch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "descriptors.h"
#include "printer.h"
#include "record.h"
#include "temp_file.h"
#include "url_list.h"

enum { PRACTICE_USERS = 10, MAX_URLS_AT_ONCE = 20, MAX_URLS = 10 * 1000 * 1000 };

static int add_url(void *arg, const char *url, size_t line, const char *problem) {
    struct batch *batch = arg;
    if (batch->count == MAX_URLS)
        usage_error("more than %d URLs: awfetch takes a list of any length", MAX_URLS);
    if (batch->count == batch->capacity) {
        batch->capacity = 2 * batch->capacity + 16;
        batch->jobs = checked(reallocarray(batch->jobs, batch->capacity, sizeof *batch->jobs));
    }
    struct job *job = &batch->jobs[batch->count];
    *job = (struct job){.options = &batch->options,
                        .outputs = &batch->outputs,
                        .url = checked(strdup(url)),
                        .index = batch->count++,
                        .line = line};
    if (problem)
        job_reject(job, problem);
    return 0;
}

static void read_list(struct batch *batch, const char *path) {
    int fd = strcmp(path, "-") == 0 ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        usage_error("cannot read the list %s: %s", path, strerror(errno));
    if (batch->options.trace && is_same_file(fd, batch->options.trace))
        usage_error("--trace %s would write over the list", batch->options.trace);
    struct url_list list = {.on_url = add_url, .arg = batch};
    char data[64 * 1024];
    ssize_t size;
    do {
        size = read(fd, data, sizeof data);
        if (size < 0 || url_list_feed(&list, data, (size_t)size))
            usage_error("cannot read the list %s: %s", path,
                        size < 0 ? strerror(errno) : list.problem);
    } while (size > 0);
    if (fd != STDIN_FILENO)
        close(fd);
}

static void add_practice_users(struct batch *batch) {
    const char *server = getenv("PRACTICE_URL");
    if (!server || !*server)
        usage_error("no URLs: give some, or try `build/practice-server -- %s`; see --help",
                    program_invocation_name);
    for (int user = 1; user <= PRACTICE_USERS; user++) {
        char url[1024];
        snprintf(url, sizeof url, "%s/api/users/%d", server, user);
        add_url(batch, url, 0, NULL);
    }
}

static void read_urls(struct batch *batch) {
    const struct options *options = &batch->options;
    for (size_t i = 0; i < options->url_count; i++)
        add_url(batch, options->urls[i], 0, NULL);
    if (options->list)
        read_list(batch, options->list);
    else if (batch->count == 0)
        add_practice_users(batch);
}

static struct origin *find_origin(struct batch *batch, struct job *job) {
    const char *problem;
    struct origin *origin = origins_find(&batch->origins, job->url, &job->resolved_url, &problem);
    if (!origin)
        job_reject(job, problem);
    else if (batch->options.traits & ALL_AT_ONCE && !origin->host->loopback &&
             origin->host->urls > MAX_URLS_AT_ONCE)
        usage_error(
            "more than %d URLs for %s, and this stage would open them all at once: use stage "
            "06 (build/06_semaphore/%s), which limits them",
            MAX_URLS_AT_ONCE, origin->host->name,
            batch->options.traits & USES_CURL ? "fetch_curl" : "fetch");
    return origin;
}

/* Gives a socket program's job an address, or takes its origin away and says why. */
static void find_address(struct job *job) {
    struct origin *origin = (struct origin *)job->origin; /* the batch's own, lent to the job */
    if (origin->secure || origin->has_credentials) {
        job_fail(job, 0, "this needs %s: use fetch_curl", origin->secure ? "HTTPS" : "a login");
        job->origin = NULL;
        return;
    }
    origin_look_up(origin);
    if (origin->address_length == 0) {
        job_fail(job, 0, "cannot look up %s: %s", origin->host->name,
                 origin_lookup_problem(origin));
        job->origin = NULL;
    }
}

static void open_outputs(struct batch *batch) {
    const struct options *options = &batch->options;
    struct outputs *outputs = &batch->outputs;
    printer_open(interrupt_request); /* results that nobody will see are not worth fetching */
    int error = options->output ? output_folder_open(options->output, &outputs->folder) : 0;
    if (error)
        usage_error("cannot use --output %s: %s", options->output, strerror(-error));
    if (options->trace) {
        outputs->marks = checked(calloc(batch->count + 1, sizeof *outputs->marks));
        if ((error = trace_open(options->trace, &outputs->trace)))
            usage_error("cannot write --trace %s: %s", options->trace, strerror(-error));
    }
}

void batch_open(struct batch *batch, int argc, char **argv, unsigned traits) {
    *batch = (struct batch){.outputs.folder = -1};
    interrupt_init();
    options_parse(&batch->options, argc, argv, traits);
    descriptors_raise_limit();
    read_urls(batch);

    batch->outputs.began = clock_now();
    batch->cpu_before = clock_cpu();
    for (size_t i = 0; i < batch->count; i++)
        if (!batch->jobs[i].error)
            batch->jobs[i].origin = find_origin(batch, &batch->jobs[i]);
    open_outputs(batch);
    for (size_t i = 0; i < batch->count && !(traits & USES_CURL); i++)
        if (batch->jobs[i].origin)
            find_address(&batch->jobs[i]);
    int error = interrupt_catch(SIGINT);
    if (error)
        usage_error("cannot catch Ctrl-C: %s", strerror(-error));
}

static struct summary settle_jobs(struct batch *batch, bool stopped, int error) {
    struct summary summary = {.stopped = stopped};
    for (size_t i = 0; i < batch->count; i++) {
        struct job *job = &batch->jobs[i];
        if (job->state < JOB_FINISHED)
            job_finish(job, stopped ? -EINTR
                                    : job_fail(job, -EIO, "never finished: %s",
                                               error ? strerror(-error) : "its worker ended"));
        job_report(job);
        if (job->state == JOB_REPORTED)
            summary_add(&summary, job->ok, job->bytes);
        else
            summary.unfinished++;
    }
    return summary;
}

static void complain(const char *what, int error) {
    if (error && error != -EPIPE) /* a reader such as head has simply seen enough */
        fprintf(stderr, "%s: cannot write %s: %s\n", program_invocation_short_name, what,
                strerror(-error));
}

static void free_batch(struct batch *batch) {
    for (size_t i = 0; i < batch->count; i++) {
        struct job *job = &batch->jobs[i];
        if (job->resolved_url != job->url)
            free(job->resolved_url);
        free(job->url);
        free(job->error);
    }
    free(batch->jobs);
    free(batch->outputs.marks);
    origins_free(&batch->origins);
    if (batch->outputs.folder >= 0)
        close(batch->outputs.folder);
}

int batch_close(struct batch *batch, int error) {
    if (error == -EINTR) /* whoever caught that Ctrl-C, the next one ends the wait for a pager */
        interrupt_request();
    struct summary summary = settle_jobs(batch, interrupted(), error);
    int print_error = printer_finish();
    int trace_error = batch->outputs.trace ? trace_close(batch->outputs.trace) : 0;
    complain("the trace", trace_error);
    complain("the results", print_error);
    summary_print(&summary, clock_now() - batch->outputs.began, clock_cpu() - batch->cpu_before);
    free_batch(batch);
    if (summary.stopped && !print_error)
        return EXIT_INTERRUPTED;
    return summary.failed || trace_error || print_error ? EXIT_SOME_FAILED : EXIT_SUCCESS;
}
