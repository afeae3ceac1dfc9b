#include "list.h"

#include <await.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "descriptors.h"
#include "fatal.h"
#include "hash.h"
#include "idn.h"
#include "options.h"
#include "table.h"
#include "url.h"

enum { PIECE_SIZE = 64 * 1024 };

struct pass {
    struct list *list;
    entry_fn *fn;
    void *arg;
    bool resolve;
};

static int unreadable(const struct list *list, const char *why) {
    const char *name = list->settings->list;
    return fatal(EXIT_USAGE, "cannot read %s: %s", strcmp(name, "-") ? name : "the list", why);
}

/* At the end, *size is 0. Reading a file never blocks, so the other tasks are given their turn. */
static int read_piece(const struct list *list, char piece[static PIECE_SIZE], size_t *size) {
    int error = aw_yield();
    if (!error)
        error = aw_read(list->fd, piece, PIECE_SIZE, size);
    return error && error != -ECANCELED ? unreadable(list, strerror(-error)) : error;
}

/* --resume must see the whole list before it touches anything, so it keeps a copy of a pipe. */
static int copy_to_file(struct list *list) {
    FILE *copy = tmpfile();
    int error = copy ? 0 : -errno;
    char piece[PIECE_SIZE];
    size_t size = 0;
    while (!error && !(error = read_piece(list, piece, &size)) && size > 0)
        error = write_all(fileno(copy), piece, size);
    aw_close(list->fd);
    list->start = 0;
    list->fd = error ? -1 : dup(fileno(copy));
    if (!error && list->fd < 0)
        error = -errno;
    if (copy)
        fclose(copy);
    if (error && error != -ECANCELED)
        return fatal(EXIT_USAGE, "cannot keep a copy of the list: %s", strerror(-error));
    return error;
}

int list_open(struct list *list, const struct settings *settings) {
    const char *name = settings->list;
    *list = (struct list){.settings = settings, .fd = -1};
    if (!name)
        return 0;
    list->fd = strcmp(name, "-") == 0 ? dup(STDIN_FILENO) : open(name, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (list->fd < 0 || fstat(list->fd, &status) < 0)
        return unreadable(list, strerror(errno));
    if (S_ISDIR(status.st_mode))
        return unreadable(list, strerror(EISDIR));
    list->start = S_ISREG(status.st_mode) ? lseek(list->fd, 0, SEEK_CUR) : -1;
    return list->start < 0 && settings->resume ? copy_to_file(list) : 0;
}

static void add_to_fingerprint(struct fingerprint *fingerprint, const char *given) {
    char *hidden = url_hide_password(given);
    bool same = !hidden && fingerprint->hash == fingerprint->old_hash;
    fingerprint->hash = hash_text(fingerprint->hash, hidden ? hidden : given);
    fingerprint->old_hash = same ? fingerprint->hash : hash_text(fingerprint->old_hash, given);
    fingerprint->count++;
    free(hidden);
}

/* `line` is 0 for an argument. */
static int take_url(void *arg, const char *given, size_t line, const char *problem) {
    struct pass *pass = arg;
    struct entry entry = {.index = pass->list->fingerprint.count, .given = given};
    add_to_fingerprint(&pass->list->fingerprint, given);
    char *url = NULL, error[256];
    if (pass->resolve && !problem)
        entry.url = url = idn_encode(url_parse(given, "https://", &problem));
    if (pass->resolve && !url) {
        int length = line ? snprintf(error, sizeof error, "line %zu: ", line) : 0;
        snprintf(error + length, sizeof error - length, "bad URL: %s", problem);
        entry.error = error;
    }
    int result = pass->fn ? pass->fn(pass->arg, &entry) : 0;
    free(url);
    return result;
}

static int read_list(struct pass *pass) {
    struct list *list = pass->list;
    list->fingerprint = (struct fingerprint){0};
    int error = 0;
    for (size_t i = 0; !error && i < list->settings->url_count; i++)
        error = take_url(pass, list->settings->urls[i], 0, NULL);
    if (error || list->fd < 0)
        return error;

    if (list->start >= 0 && lseek(list->fd, list->start, SEEK_SET) < 0)
        return unreadable(list, strerror(errno));
    struct table *parser = table_open(take_url, pass, list->never_table);
    char piece[PIECE_SIZE];
    size_t size = 1;
    /* take_url may wait in the middle of the parser's loop: a task has a stack of its own. */
    while (!error && size > 0 && !(error = read_piece(list, piece, &size)))
        error = table_feed(parser, piece, size);
    if (error == -EILSEQ)
        error = unreadable(list, table_problem(parser));
    table_close(parser);
    return error;
}

int list_each(struct list *list, entry_fn *fn, void *arg) {
    return read_list(&(struct pass){list, fn, arg, true});
}

int list_scan(struct list *list, entry_fn *fn, void *arg) {
    return read_list(&(struct pass){list, fn, arg, false});
}
