#include "progress.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "fetch.h"
#include "text.h"

static const double TICK_SECONDS = 0.2, STALL_SECONDS = 3;
static const double FIRST_LOG_SECONDS = 5, MAX_LOG_SECONDS = 60;

static void add_size(struct bytes *line, double bytes) {
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    int unit = 0;
    for (; bytes >= 1000 && unit < 4; unit++)
        bytes /= 1000;
    bytes_printf(line, "%.*f %s", unit > 0, bytes, units[unit]);
}

static size_t finished(const struct tally *tally) {
    return tally->summary.ok + tally->summary.failed;
}

static void add_counts(struct bytes *line, const struct tally *tally, uint64_t received) {
    bytes_printf(line, tally->total ? "%zu of %zu" : "%zu",
                 tally->summary.earlier + finished(tally), tally->total);
    bytes_printf(line, " done, %zu failed, ", tally->summary.failed);
    add_size(line, (double)received);
}

static void add_rates(struct bytes *line, const struct tally *tally, double speed) {
    bytes_add_text(line, " at ");
    add_size(line, speed);
    bytes_add_text(line, "/s");
    size_t done = tally->summary.earlier + finished(tally);
    double rate = (double)finished(tally) / (aw_now() - tally->began);
    if (rate >= 1)
        bytes_printf(line, ", %.0f URLs/s", rate);
    if (rate > 0 && tally->total > done) {
        long left = (long)((double)(tally->total - done) / rate) + 1;
        bytes_printf(line, ", %ld:%02ld:%02ld left", left / 3600, left / 60 % 60, left % 60);
    }
}

/* Returns whether what it names is slowing the run down. */
static bool add_cause(struct bytes *line, const struct fetcher *fetcher) {
    bytes_add_text(line, "; ");
    if (!writer_is_blocked(fetcher->source->stations.writer))
        return scheduler_describe(fetcher->source->stations.scheduler, line);
    bytes_add_text(line, "waiting for the results to be read");
    return true;
}

int progress_run(void *arg) {
    const struct fetcher *fetcher = arg;
    struct tally *tally = fetcher->source->stations.tally;
    bool terminal = isatty(STDERR_FILENO);
    double interval = terminal ? TICK_SECONDS : FIRST_LOG_SECONDS;
    double then = aw_now(), moved = then, speed = 0;
    uint64_t received = 0;
    size_t done = 0;
    struct bytes line = {0};
    while (aw_sleep(interval) == 0) {
        double now = aw_now(), latest = (double)(fetcher->received - received) / (now - then);
        speed = terminal && speed > 0 ? speed + (latest - speed) / 5 : latest;
        bool none_done = finished(tally) == done;
        if (latest > 0 || !none_done)
            moved = now;
        then = now;
        received = fetcher->received;
        done = finished(tally);

        line.size = 0;
        add_counts(&line, tally, received);
        bool stalled = now - moved >= STALL_SECONDS;
        if (!stalled)
            add_rates(&line, tally, speed);
        bool held_up = (stalled || !terminal) && add_cause(&line, fetcher);
        char *text = text_printable(line.data);
        if (terminal) {
            tally_show(tally, text);
        } else if (held_up || none_done) {
            fprintf(stderr, "awfetch: %s\n", text);
            interval = fmin(2 * interval, MAX_LOG_SECONDS);
        }
        free(text);
    }
    free(line.data);
    return 0;
}
