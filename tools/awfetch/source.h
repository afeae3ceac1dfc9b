/* The first station: where URLs come from. There are two sources: a list, and a crawl. */
#ifndef SOURCE_H
#define SOURCE_H

#include "resume.h"
#include "scheduler.h"
#include "writer.h"

/* What a source works with. All of it outlasts the source. */
struct stations {
    const struct settings *settings;
    struct list *list; /* the URLs that the user gave */
    const struct resume *resume;
    struct scheduler *scheduler;
    struct writer *writer;
    struct tally *tally; /* a source sets its total */
};

struct fetch;

/* Embed it in the source's own state, and get back there with aw_container. */
struct source {
    /* A task that adds downloads to the scheduler. The run ends when this and the last download
     * have. */
    int (*run)(struct source *source);

    /* Runs in the task of a download that has started: calls fetch_run, and passes the result on to
     * the writer. An error ends the run. */
    int (*fetch)(struct source *source, struct fetch *fetch);

    /* Prints lines of its own after the summary, if `summarize`, and frees the source. */
    void (*close)(struct source *source, bool summarize);

    struct stations stations;
};

/* A download for each URL of the list that an earlier run has not done. */
struct source *list_source_open(const struct stations *stations);

/* A download for each URL that the pages of a site lead to. */
struct source *crawl_open(const struct stations *stations);

#endif
