#include "tally.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "clock.h"
#include "text.h"

/* A record's own error names hosts and sizes, so it is too particular to group by. */
static const char *name_cause(int error) {
    static const struct {
        int error;
        const char *name;
    } names[] = {
        {EINVAL, "bad URL"},
        {ENXIO, "no such host"},
        {ETIMEDOUT, "timed out"},
        {ECONNREFUSED, "connection refused"},
        {EHOSTDOWN, "host given up on"},
        {EACCES, "refused by the proxy"},
        {ECONNRESET, "connection broke"},
        {EKEYREJECTED, "untrusted certificate"},
        {EPROTO, "bad TLS or HTTP"},
        {EBADMSG, "body cannot be read"},
        {EFBIG, "body over --max-size"},
        {ELOOP, "too many redirects"},
        {EXDEV, "redirect not followed"},
        {EIO, "body not saved"},
        {EPERM, "robots.txt not usable"},
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (names[i].error == -error)
            return names[i].name;
    return strerror(-error);
}

void tally_add(struct tally *tally, const struct result *result) {
    summary_add(&tally->summary, result->record.ok, result->record.bytes);
    if (result->record.ok)
        return;

    struct cause *cause = tally->causes, *last = &tally->causes[TALLY_CAUSES - 1];
    char name[sizeof cause->name];
    if (result->error == -EREMOTEIO)
        snprintf(name, sizeof name, "HTTP %d", result->record.status);
    else
        snprintf(name, sizeof name, "%s", name_cause(result->error));
    while (cause < last && cause->count && strcmp(cause->name, name) != 0)
        cause++;
    if (cause->count++ == 0) {
        char *url = text_printable(result->record.url);
        snprintf(cause->name, sizeof cause->name, "%s", cause == last ? "other causes" : name);
        /* These URLs were never requested, so only the cause says what to do about them. */
        char *why = text_printable(result->error == -EHOSTDOWN ? result->record.error : "");
        snprintf(cause->example, sizeof cause->example, *why ? "%.200s (%s)" : "%.200s", url, why);
        free(why);
        free(url);
    }
}

static void draw(const struct tally *tally) {
    if (!tally->line[0] || tally->hidden)
        return;
    /* A line that wrapped could not be drawn over. */
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, "\r%.*s\033[K", window.ws_col ? window.ws_col - 1 : 79, tally->line);
}

void tally_show(struct tally *tally, const char *line) {
    snprintf(tally->line, sizeof tally->line, "%s", line);
    draw(tally);
}

void tally_hide(struct tally *tally) {
    if (tally->line[0] && !tally->hidden)
        fputs("\r\033[K", stderr);
    tally->hidden = true;
}

void tally_unhide(struct tally *tally) {
    tally->hidden = false;
    draw(tally);
}

static int most_common_first(const void *first, const void *second) {
    const struct cause *a = first, *b = second;
    return (a->count < b->count) - (a->count > b->count);
}

void tally_summarize(struct tally *tally) {
    size_t done = tally->summary.earlier + tally->summary.ok + tally->summary.failed;
    tally->summary.unfinished = tally->total > done ? tally->total - done : 0;
    summary_print(&tally->summary, clock_now() - tally->began, clock_cpu());
    qsort(tally->causes, TALLY_CAUSES, sizeof *tally->causes, most_common_first);
    for (const struct cause *cause = tally->causes; cause < tally->causes + TALLY_CAUSES; cause++)
        if (cause->count)
            fprintf(stderr, "%7zu  %s%s %s\n", cause->count, cause->name,
                    cause->count > 1 ? ", such as" : ":", cause->example);
}
