#include "list_source.h"

#include <stdlib.h>
#include <string.h>

struct list_source {
    struct source source;
    struct source_links links;
    const struct resume *resume;
    size_t failed, like_rows; /* of those, the URLs that look like a row of a table */
};

static int add_entry(void *arg, const struct entry *entry) {
    struct list_source *self = arg;
    if (resume_is_done(self->resume, entry->index))
        return 0;
    if (!entry->url) {
        struct record record = {.index = entry->index, .url = entry->given, .error = entry->error};
        return writer_put(self->links.writer, &(struct result){.record = record, .error = -EINVAL});
    }
    scheduler_add(self->links.scheduler, entry->given, entry->url)->index = entry->index;
    return scheduler_wait_for_room(self->links.scheduler);
}

static int run(struct source *source) {
    struct list_source *self = aw_container(source, struct list_source, source);
    struct list *list = self->links.list;
    int error = list_each(list, add_entry, self);
    if (error)
        return error;
    writer_expect(self->links.writer, list->fingerprint.count);
    return list->start < 0 ? resume_remember(self->resume, &list->fingerprint) : 0;
}

/* "http://host/a.jpg,cat" is a valid URL, so only its failure suggests that it was two columns. */
static int on_result(struct source *source, struct job *job, const struct result *result) {
    struct list_source *self = aw_container(source, struct list_source, source);
    self->failed += !result->record.ok;
    self->like_rows += result->record.status / 100 == 4 && strpbrk(job->given, ",;| ");
    return writer_put(self->links.writer, result);
}

static void summarize(struct source *source) {
    struct list_source *self = aw_container(source, struct list_source, source);
    if (self->links.list->fd >= 0 && 2 * self->like_rows > self->failed)
        fprintf(stderr,
                "%zu of the failed URLs hold a comma or another separator. If the list is a table "
                "with several columns, give it a heading line, such as url,label\n",
                self->like_rows);
}

static void close_source(struct source *source) {
    free(aw_container(source, struct list_source, source));
}

struct source *list_source_open(const struct source_links *links, const struct resume *resume) {
    struct list_source *self = checked(malloc(sizeof *self));
    *self = (struct list_source){.source = {.run = run,
                                            .on_result = on_result,
                                            .summarize = summarize,
                                            .close = close_source},
                                 .links = *links,
                                 .resume = resume};
    return &self->source;
}
