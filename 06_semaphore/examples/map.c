/* A bounded map: a million items that each wait a (virtual) second, in the memory of a hundred. */
#include <await.h>
#include <stdlib.h>
#include <string.h>

enum { LIMIT = 100 };

struct tally {
    size_t running, peak, done;
};

/* The most memory that this process has had, as the kernel counts it. */
static long peak_kib(void) {
    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        return -1;
    long kib = -1;
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strncmp(line, "VmHWM:", 6) == 0)
            kib = strtol(line + 6, NULL, 10);
    fclose(status);
    return kib;
}

static int handle(void *arg, size_t index) {
    (void)index;
    struct tally *tally = arg;
    if (++tally->running > tally->peak)
        tally->peak = tally->running;
    int error = aw_sleep(1);
    tally->running--;
    tally->done += !error;
    return error;
}

static int map_few_then_many(void *unused) {
    (void)unused;
    int error = 0;
    for (size_t count = 1000; count <= 1000000 && !error; count *= 1000) {
        struct tally tally = {0};
        error = aw_map(LIMIT, count, handle, &tally);
        printf("%7zu done, at most %zu at once, peak memory %ld KiB\n", tally.done, tally.peak,
               peak_kib());
    }
    return error;
}

int main(void) {
    return aw_run_with(&(aw_options){.virtual_clock = true}, map_few_then_many, NULL) != 0;
}
