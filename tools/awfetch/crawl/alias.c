#include "alias.h"

#include <stdlib.h>
#include <utlist.h>

/* Path halving, as in union-find: each step skips a page and keeps the shortcut. */
struct page *alias_end(struct page *page) {
    for (; page->redirects_to; page = page->redirects_to)
        if (page->redirects_to->redirects_to)
            page->redirects_to = page->redirects_to->redirects_to;
    return page;
}

void alias_join(struct page *from, struct page *end) {
    from->redirects_to = end;
    DL_CONCAT(end->aliases, from->aliases);
    from->aliases = NULL;
}

static int put_first_alias(struct writer *writer, struct page *page) {
    struct alias *alias = page->aliases;
    DL_DELETE(page->aliases, alias);
    struct result *result = alias->result, *failure = page->failure;
    if (failure) {
        result->record.ok = false;
        result->record.status = failure->record.status;
        result->record.bytes = failure->record.bytes;
        result->record.error = failure->record.error;
        result->final_url = failure->final_url;
        result->content_type = failure->content_type;
        result->error = failure->error;
    }
    int error = writer_put(writer, result);
    free(result);
    free(alias);
    return error;
}

int alias_put(struct writer *writer, struct page *page, const struct result *result) {
    struct page *end = alias_end(page);
    int error = 0;
    if (end == page) {
        end->state = FINISHED;
        end->failure = !result || result->record.ok ? NULL : result_copy(result);
        error = result ? writer_put(writer, result) : 0;
    } else {
        struct alias *alias = checked(malloc(sizeof *alias));
        alias->result = result_copy(result);
        DL_APPEND(end->aliases, alias);
    }
    while (!error && end->state == FINISHED && end->aliases)
        error = put_first_alias(writer, end);
    return error;
}
