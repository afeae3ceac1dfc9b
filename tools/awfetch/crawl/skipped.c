#include "skipped.h"

#include <stdio.h>
#include <stdlib.h>

#include "hash.h"

enum { MAX_COUNTED = 100000 }; /* for each reason */

struct skipped_link {
    UT_hash_handle hh;
    uint64_t hash; /* of its URL */
    enum skip_reason reason;
};

static struct skipped_link *find(const struct skipped *skipped, uint64_t hash) {
    struct skipped_link *link;
    HASH_FIND(hh, skipped->links, &hash, sizeof hash, link);
    return link;
}

void skipped_add(struct skipped *skipped, const char *url, enum skip_reason reason) {
    uint64_t hash = hash_text(0, url);
    if (skipped->counts[reason] == MAX_COUNTED || find(skipped, hash))
        return;
    struct skipped_link *link = checked(malloc(sizeof *link));
    *link = (struct skipped_link){.hash = hash, .reason = reason};
    HASH_ADD(hh, skipped->links, hash, sizeof hash, link);
    skipped->counts[reason]++;
}

void skipped_remove(struct skipped *skipped, const char *url) {
    struct skipped_link *link = find(skipped, hash_text(0, url));
    if (!link)
        return;
    skipped->counts[link->reason]--;
    HASH_DEL(skipped->links, link);
    free(link);
}

void skipped_print(const struct skipped *skipped) {
    static const char *const words[] = {
        [OUT_OF_SCOPE] = "unchecked: out of scope",
        [FORBIDDEN] = "forbidden by robots.txt",
        [NOFOLLOW] = "unchecked: only on pages that say nofollow",
        [EXCLUDED] = "unchecked: matched by --exclude",
        [TOO_LONG] = "unchecked: longer than 2048 bytes",
    };
    for (int reason = 0; reason < SKIP_REASON_COUNT; reason++)
        if (skipped->counts[reason])
            fprintf(stderr, "%7zu%c %s\n", skipped->counts[reason],
                    skipped->counts[reason] == MAX_COUNTED ? '+' : ' ', words[reason]);
}

void skipped_free(struct skipped *skipped) {
    HASH_FREE(skipped->links);
}
