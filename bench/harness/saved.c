#include "saved.h"

#include <stdlib.h>

#include "util.h"
#include "workload.h"

#define WWW "\"$BUILD\"/peers/www"
#define SAVED_SUMS "find \"$SAVED\" -type f -exec cksum {} + | cut -d' ' -f1,2"

/* ext4 is slow to create files while it has inodes that were just deleted. So none is until the
 * end, or each run would pay for the one before. */
static void remove_folders(void) {
    first_line("rm -rf \"$OUT\"/work/saved");
}

/* In a virtual machine, memory that has lain idle is slow at its first use, which would count
 * against whoever comes first. So every run follows one that filled as much of the page cache. */
const char *new_saved_folder(const point *job) {
    first_line(text(
        "dd if=/dev/zero of=\"$OUT\"/work/warm bs=1M count=%ld status=none; rm \"$OUT\"/work/warm",
        100 + job->count * body_size(job) / 1000000));
    static int runs;
    if (runs++ == 0)
        atexit(remove_folders);
    return first_line("mkdir -p \"$OUT\"/work/saved && mktemp -dp \"$OUT\"/work/saved");
}

static long number_from(const char *command) {
    const char *line = first_line(command);
    if (!line)
        die("cannot check the saved files: %s", command);
    return atol(line);
}

const char *check_saved_bodies(const point *job) {
    long whole = number_from(
        text(SAVED_SUMS " | grep -x \"$(cksum <" WWW "/bytes/%ld)\" | wc -l", body_size(job)));
    return whole == job->count ? NULL : text("saved %ld of %ld files whole", whole, job->count);
}

const char *check_saved_site(void) {
    long lost = number_from(
        SAVED_SUMS " >\"$OUT\"/work/sums && sed -n 's|^200 OK GET /||p' \"$OUT\"/work/pages.log"
                   " | sed 's|/$|/index.html|' | (cd " WWW " && xargs -d '\\n' cksum)"
                   " | cut -d' ' -f1,2 | grep -vxFf \"$OUT\"/work/sums | wc -l");
    return lost ? text("did not save %ld of the files that it got", lost) : NULL;
}

void empty_saved_files(void) {
    first_line("find \"$SAVED\" -type f -exec truncate -s 0 {} +");
}
