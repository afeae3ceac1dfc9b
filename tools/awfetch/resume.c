/* Two checks catch a list that has changed: FILE.resume holds the fingerprint of the whole list,
 * and each record must name the URL that the list has at its index. */
#include "resume.h"

#include <await.h>
#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fatal.h"
#include "hash.h"
#include "options.h"
#include "result.h"
#include "temp_file.h"

enum { FORMAT_VERSION = 2, BATCH_BYTES = 64 * 1024 };
enum { RECORDED = 1, DONE = 2 }; /* a URL's marks */

static bool has_mark(const struct resume *resume, size_t index, int mark) {
    return index < resume->count && (resume->marks[index / 4] >> index % 4 * 2 & mark);
}

static void set_mark(struct resume *resume, size_t index, int mark) {
    resume->marks[index / 4] |= mark << index % 4 * 2;
}

bool resume_is_done(const struct resume *resume, size_t index) {
    return has_mark(resume, index, DONE);
}

static int cannot(const char *verb, const char *path, int error) {
    return fatal(EXIT_USAGE, "cannot %s %s: %s", verb, path, strerror(error));
}

static int list_changed(const struct resume *resume) {
    return fatal(EXIT_USAGE,
                 "the list has changed since %s was begun; resume with the same URLs in the same "
                 "order, or give --results another file",
                 resume->settings->results);
}

struct path {
    char text[PATH_MAX + 16];
};

static struct path note_path(const struct settings *settings) {
    struct path path;
    snprintf(path.text, sizeof path.text, "%s.resume", settings->results);
    return path;
}

/* Starts the temporary file that is to replace `path`. end_replacing follows, even on failure. */
static int begin_replacing(struct path path, struct temp_file *temp) {
    *temp = (struct temp_file){.folder = -1};
    int error = output_folder_open(dirname(path.text), &temp->folder);
    return error ? error : temp_file_write(temp, "", 0);
}

/* Replaces the file, unless there has been an error. */
static int end_replacing(struct path path, struct temp_file *temp, int error) {
    if (!error)
        error = temp_file_commit(temp, basename(path.text));
    temp_file_discard(temp);
    close(temp->folder);
    return error;
}

/* What FILE.resume holds. Its version is 0 if there is none. */
struct note {
    int version;
    size_t count;
    uint64_t hash, folder;
};

static uint64_t folder_hash(const struct settings *settings) {
    char path[PATH_MAX];
    return settings->output && realpath(settings->output, path) ? hash_text(0, path) : 0;
}

int resume_remember(const struct resume *resume, const struct fingerprint *list) {
    if (!resume->regular)
        return 0;
    struct path path = note_path(resume->settings);
    struct temp_file temp;
    int error = begin_replacing(path, &temp);
    if (!error &&
        dprintf(temp.fd,
                "{\"version\":%d,\"urls\":%zu,\"hash\":\"%016" PRIx64 "\",\"output\":\"%016" PRIx64
                "\"}\n",
                FORMAT_VERSION, list->count, list->hash, folder_hash(resume->settings)) < 0)
        error = -errno;
    error = end_replacing(path, &temp, error);
    return error ? fatal(EXIT_SOME_FAILED, "cannot write %s: %s", path.text, strerror(-error)) : 0;
}

/* A run that ended before its pipe did left no note, and version 1 could leave an empty one. */
static int read_note(const char *path, struct note *note) {
    *note = (struct note){0};
    struct stat status;
    if (stat(path, &status) < 0)
        return errno == ENOENT ? 0 : cannot("read", path, errno);
    if (status.st_size == 0)
        return 0;
    json_t *json = json_load_file(path, 0, NULL);
    json_int_t count;
    const char *hash, *folder = "0";
    bool known = json_unpack(json, "{si sI ss s?s}", "version", &note->version, "urls", &count,
                             "hash", &hash, "output", &folder) == 0 &&
                 note->version >= 1 && note->version <= FORMAT_VERSION;
    if (known)
        *note = (struct note){note->version, count, strtoull(hash, NULL, 16),
                              strtoull(folder, NULL, 16)};
    json_decref(json);
    return known ? 0 : fatal(EXIT_USAGE, "%s is not from this version of awfetch", path);
}

static bool note_fits(const struct note *note, const struct fingerprint *list) {
    return !note->version || (note->count == list->count &&
                              note->hash == (note->version == 1 ? list->old_hash : list->hash));
}

static int check_list(const struct resume *resume, const struct note *note, struct list *list) {
    if (note_fits(note, &list->fingerprint))
        return 0;
    /* Version 1 took a title and the heading below it for URLs, and counted them. */
    int error = 0;
    if (note->count > list->fingerprint.count) {
        list->never_table = true;
        error = list_scan(list, NULL, NULL);
    }
    return error || note_fits(note, &list->fingerprint) ? error : list_changed(resume);
}

/* False if another run has the file. A file system without locks is no reason to refuse. */
static bool lock(int fd) {
    return flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

/* An ok record whose file has another size. If a later record has that file at its size, the list
 * names the URL twice and its body changed in between, so this one is good too. */
struct outdated {
    UT_hash_handle hh;
    size_t index;
    uint64_t file;
    char line[];
};

/* The old file's good records, on their way to the new one. */
struct copy {
    struct resume *resume;
    int folder;
    struct temp_file temp;
    struct bytes lines;
    struct outdated *outdated;
    uint64_t sum;          /* of the records' hashes, less those of the list's URLs */
    size_t missing, found; /* saved bodies */
};

static int write_lines(struct copy *copy) {
    int error = temp_file_write(&copy->temp, copy->lines.data, copy->lines.size);
    copy->lines.size = 0;
    return error ? cannot("write", copy->resume->settings->results, -error) : 0;
}

static void keep_record(struct copy *copy, size_t index, const char *line) {
    if (resume_is_done(copy->resume, index))
        return;
    result_add_migrated(&copy->lines, line, strchr(line, '\n') + 1 - line);
    set_mark(copy->resume, index, DONE);
    copy->resume->done++;
}

static void set_aside(struct copy *copy, const struct past_result *past, const char *line) {
    size_t size = strlen(line) + 1;
    struct outdated *record = checked(malloc(sizeof *record + size));
    *record = (struct outdated){.index = past->index, .file = past->file};
    memcpy(record->line, line, size);
    HASH_ADD(hh, copy->outdated, file, sizeof record->file, record);
}

static void keep_outdated(struct copy *copy, uint64_t file) {
    for (struct outdated *record;; free(record)) {
        HASH_FIND(hh, copy->outdated, &file, sizeof file, record);
        if (!record)
            return;
        HASH_DEL(copy->outdated, record);
        keep_record(copy, record->index, record->line);
    }
}

static int copy_record(struct copy *copy, const char *line, size_t size, size_t number) {
    struct resume *resume = copy->resume;
    struct past_result past;
    if (line[size - 1] != '\n' || result_parse(line, size - 1, copy->folder, &past) < 0)
        return fatal(EXIT_USAGE, "line %zu of %s is not one of awfetch's records", number,
                     resume->settings->results);
    if (past.index >= resume->count)
        return list_changed(resume);
    copy->sum += has_mark(resume, past.index, RECORDED) ? 0 : past.hash;
    set_mark(resume, past.index, RECORDED);
    copy->missing += past.state == FILE_MISSING;
    copy->found += past.state == GOOD;
    if (past.state == FILE_RESIZED)
        set_aside(copy, &past, line);
    if (past.state == GOOD) {
        keep_outdated(copy, past.file);
        keep_record(copy, past.index, line);
    }
    return copy->lines.size >= BATCH_BYTES ? write_lines(copy) : aw_checkpoint();
}

static int copy_records(struct copy *copy, FILE *old) {
    char *line = NULL;
    size_t capacity = 0, number = 0;
    ssize_t size;
    int error = 0;
    while (!error && (size = getline(&line, &capacity, old)) > 0)
        if (line[size - 1] == '\n' || !result_is_torn(line, size))
            error = copy_record(copy, line, size, ++number);
    free(line);
    if (!error && !feof(old))
        return cannot("read", copy->resume->settings->results, errno);
    return error ? error : write_lines(copy);
}

static int subtract_hash(void *arg, const struct entry *entry) {
    struct copy *copy = arg;
    if (has_mark(copy->resume, entry->index, RECORDED))
        copy->sum -= result_hash(entry->index, entry->given);
    return 0;
}

/* `path` is the old file's, with no symbolic link at its end. */
static int rewrite(struct resume *resume, struct list *list, int folder, FILE *old,
                   struct path path, mode_t mode) {
    const struct settings *settings = resume->settings;
    struct note note;
    int error = read_note(note_path(settings).text, &note);
    if (error || (error = check_list(resume, &note, list)))
        return error;
    resume->count = list->fingerprint.count;
    resume->marks = checked(calloc(resume->count / 4 + 1, 1));

    struct copy copy = {.resume = resume, .folder = folder};
    if (!(error = begin_replacing(path, &copy.temp))) {
        fchmod(copy.temp.fd, mode);
        error = copy_records(&copy, old);
    }
    if (!error && !(error = list_scan(list, subtract_hash, &copy)) && copy.sum != 0)
        error = list_changed(resume);
    if (!error && copy.missing > copy.found && note.folder != folder_hash(settings))
        error = fatal(EXIT_USAGE,
                      "%zu of the bodies that %s lists are not in %s; give the same --output as "
                      "before, or give --results another file",
                      copy.missing, settings->results, settings->output);
    if (!error &&
        (fsync(copy.temp.fd) < 0 || (resume->fd = dup(copy.temp.fd)) < 0 || !lock(resume->fd)))
        error = -errno;
    error = end_replacing(path, &copy.temp, error);
    HASH_FREE(copy.outdated);
    free(copy.lines.data);
    return error && error != -ECANCELED ? cannot("write", settings->results, -error) : error;
}

static int reopen(struct resume *resume, struct list *list, int folder) {
    const char *name = resume->settings->results;
    struct path path;
    FILE *old = realpath(name, path.text) ? fopen(path.text, "r+e") : NULL;
    if (!old)
        return cannot("open", name, errno);
    struct stat status;
    /* A file with no name left has just been replaced by another run. */
    bool ours = lock(fileno(old)) && fstat(fileno(old), &status) == 0 && status.st_nlink > 0;
    int error = ours ? rewrite(resume, list, folder, old, path, status.st_mode & 0777)
                     : fatal(EXIT_USAGE, "another awfetch is writing %s", name);
    fclose(old);
    return error;
}

/* Also removes the note of an earlier file of this name, but nothing else that is called so. */
static int create(struct resume *resume, const char *name) {
    struct path path = note_path(resume->settings);
    int error = read_note(path.text, &(struct note){0});
    if (error)
        return error;
    unlink(path.text);
    resume->fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
    return resume->fd < 0 || !lock(resume->fd) ? cannot("create", name, errno) : 0;
}

int resume_open(struct resume *resume, struct list *list, int folder) {
    const struct settings *settings = list->settings;
    const char *name = settings->results;
    *resume = (struct resume){.fd = -1, .settings = settings};
    if (!name)
        return 0;
    struct stat status;
    bool exists = stat(name, &status) == 0;
    resume->regular = !exists || S_ISREG(status.st_mode);
    if (!exists)
        return errno == ENOENT ? create(resume, name) : cannot("create", name, errno);
    if (settings->resume)
        return resume->regular ? reopen(resume, list, folder)
                               : fatal(EXIT_USAGE, "cannot resume %s: it is not a file", name);
    if (resume->regular)
        return fatal(EXIT_USAGE, "%s exists; %sremove it or name another file", name,
                     settings->crawl ? "" : "add --resume to finish it, or ");
    resume->fd = open(name, O_WRONLY | O_CLOEXEC); /* a pipe or a device */
    return resume->fd < 0 ? cannot("open", name, errno) : 0;
}

int resume_close(struct resume *resume, bool bad_usage) {
    free(resume->marks);
    if (resume->fd < 0)
        return 0;
    const char *name = resume->settings->results;
    if (bad_usage && resume->regular && !resume->settings->resume &&
        lseek(resume->fd, 0, SEEK_END) == 0)
        unlink(name);
    if (close(resume->fd) < 0)
        return fatal(EXIT_SOME_FAILED, "cannot write %s: %s", name, strerror(errno));
    return 0;
}
