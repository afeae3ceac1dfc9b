/* The first station: where URLs come from. A source is a task that adds jobs to the scheduler, and
 * a set of callbacks through which it may hear how they go. There are two: a list, and a crawl. */
#ifndef SOURCE_H
#define SOURCE_H

#include "list.h"
#include "scheduler.h"
#include "settings.h"
#include "writer.h"

/* From on_redirect: the target is not this job's to fetch, and the redirect is its good result. */
enum { KEEP_REDIRECT = 1 };

/* Embed it in the source's own state, and get back there with aw_container. Only `run` and `close`
 * are required. */
struct source {
    /* A task. The run ends once this has returned and the last job's on_result has too. */
    int (*run)(struct source *source);

    /* Runs in the job's task, which holds no slot, and may wait. It is called once for each
     * distinct target, even if a retry meets it again. Returns 0 to follow, KEEP_REDIRECT, or a
     * negative errno that fails the job, with the words in response->cause. */
    int (*on_redirect)(struct source *source, struct job *job, const char *target,
                       aw_response *response);

    /* A 2xx reply's body begins (or begins again, after a retry), and its pieces follow. Neither
     * may wait. Each returns 0, AW_SKIP_BODY to succeed without the rest and save no file, or a
     * negative errno. */
    int (*on_headers)(struct source *source, struct job *job, const aw_response *response);
    int (*on_body)(struct source *source, struct job *job, const void *data, size_t size);

    /* Takes a job's one result in place of the writer, and passes it on now, later or never. Both
     * last only for the call. It runs like on_redirect; a cancelled job has no result. An error
     * ends the run. */
    int (*on_result)(struct source *source, struct job *job, const struct result *result);

    /* Prints lines of its own after the summary. */
    void (*summarize)(struct source *source);

    /* Frees the source and the contexts of its unfinished jobs. It runs in a task. */
    void (*close)(struct source *source);
};

/* What a source works with. All of it outlasts the source. */
struct source_links {
    const struct settings *settings;
    struct list *list; /* the URLs that the user gave */
    struct scheduler *scheduler;
    struct writer *writer;
};

#endif
