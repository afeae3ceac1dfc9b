#include <stdlib.h>
#include <string.h>

#include "fetch.h"

struct list_source {
    struct source source;
    size_t failed, like_rows; /* of those, the URLs that look like a row of a table */
};

static int add_entry(void *arg, const struct entry *entry) {
    const struct stations *stations = arg;
    if (resume_is_done(stations->resume, entry->index))
        return 0;
    if (!entry->url) {
        struct record record = {.index = entry->index, .url = entry->given, .error = entry->error};
        return writer_put(stations->writer, &(struct result){.record = record, .error = -EINVAL});
    }
    scheduler_add(stations->scheduler, entry->given, entry->url)->index = entry->index;
    return scheduler_wait_for_room(stations->scheduler);
}

static int run(struct source *source) {
    struct list *list = source->stations.list;
    int error = list_each(list, add_entry, &source->stations);
    if (error)
        return error;
    source->stations.tally->total = list->fingerprint.count;
    return list->start < 0 ? resume_remember(source->stations.resume, &list->fingerprint) : 0;
}

static int fetch_entry(struct source *source, struct fetch *fetch) {
    struct list_source *self = aw_container(source, struct list_source, source);
    if (!fetch_run(fetch))
        return 0;
    struct result result = fetch_finish(fetch);
    self->failed += !result.record.ok;
    self->like_rows += result.record.status / 100 == 4 && strpbrk(result.record.url, ",;| ");
    return writer_put(source->stations.writer, &result);
}

/* "http://host/a.jpg,cat" is a valid URL, so only its failure suggests that it was two columns. */
static void close_source(struct source *source, bool summarize) {
    struct list_source *self = aw_container(source, struct list_source, source);
    if (summarize && source->stations.list->fd >= 0 && 2 * self->like_rows > self->failed)
        fprintf(stderr,
                "%zu of the failed URLs hold a comma or another separator. If the list is a table "
                "with several columns, give it a heading line, such as url,label\n",
                self->like_rows);
    free(self);
}

struct source *list_source_open(const struct stations *stations) {
    struct list_source *self = checked(malloc(sizeof *self));
    *self = (struct list_source){.source = {run, fetch_entry, close_source, *stations}};
    return &self->source;
}
