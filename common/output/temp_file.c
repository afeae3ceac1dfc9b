#include "temp_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bytes.h"
#include "descriptors.h"

/* When sockets have taken every descriptor, giving this one up makes room to save their bodies. */
static int spare = -1;
static pthread_mutex_t spare_lock = PTHREAD_MUTEX_INITIALIZER;

enum { HIDDEN_SIZE = 48 };

/* The process id keeps two runs that share a folder out of each other's files. */
static const char *draft_name(const struct temp_file *temp, char hidden[static HIDDEN_SIZE]) {
    if (temp->name)
        return temp->name;
    snprintf(hidden, HIDDEN_SIZE, ".%zu.%d.part", temp->number, (int)getpid());
    return hidden;
}

static bool is_hidden_name(const char *name) {
    int end = 0;
    return sscanf(name, ".%*[0-9].%*[0-9].part%n", &end) == 0 && end > 0 && !name[end];
}

/* Makes each folder that has a slash after it in `path`. */
static int make_folders(int parent, const char *path) {
    char *copy = checked(strdup(path));
    int error = 0;
    for (char *slash = copy; !error && *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdirat(parent, copy, 0777) < 0 && errno != EEXIST)
            error = -errno;
        *slash = '/';
    }
    free(copy);
    return error;
}

/* Every run holds a shared lock, so the drafts that a run finds when alone are nobody's. */
static void remove_stale_drafts(int folder, const char *path) {
    DIR *listing = flock(folder, LOCK_EX | LOCK_NB) == 0 ? opendir(path) : NULL;
    for (struct dirent *entry; listing && (entry = readdir(listing));)
        if (is_hidden_name(entry->d_name))
            unlinkat(folder, entry->d_name, 0);
    if (listing)
        closedir(listing);
    flock(folder, LOCK_SH | LOCK_NB);
}

int output_folder_open(const char *path, int *folder) {
    struct bytes inside = {0};
    bytes_printf(&inside, "%s/", path);
    int error = make_folders(AT_FDCWD, inside.data);
    free(inside.data);
    if (error)
        return error;
    *folder = access(path, W_OK) < 0 ? -1 : open(path, O_DIRECTORY | O_CLOEXEC);
    if (*folder < 0)
        return -errno;
    remove_stale_drafts(*folder, path);
    if (spare < 0)
        spare = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    return 0;
}

static int append(struct temp_file *temp, const void *data, size_t size) {
    if (!temp->open) {
        int flags = O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC;
        flags |= temp->exists ? 0 : O_CREAT | O_TRUNC;
        char hidden[HIDDEN_SIZE];
        temp->fd = openat(temp->folder, draft_name(temp, hidden), flags, 0666);
        if (temp->fd < 0)
            return -errno;
        temp->exists = temp->open = true;
    }
    return write_all(temp->fd, data, size);
}

int temp_file_write(struct temp_file *temp, const void *data, size_t size) {
    int error = append(temp, data, size);
    if (error != -EMFILE)
        return error;
    pthread_mutex_lock(&spare_lock);
    close(spare);
    error = append(temp, data, size);
    int closing = temp_file_close(temp);
    spare = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    pthread_mutex_unlock(&spare_lock);
    return error ? error : closing;
}

int temp_file_close(struct temp_file *temp) {
    bool was_open = temp->open;
    temp->open = false;
    return was_open && close(temp->fd) < 0 ? -errno : 0;
}

static int rename_to(const struct temp_file *temp, const char *name) {
    char hidden[HIDDEN_SIZE];
    return renameat(temp->folder, draft_name(temp, hidden), temp->folder, name) < 0 ? -errno : 0;
}

/* No rename crosses file systems, so the bytes go to a second temp, beside their destination. */
static int copy_to(struct temp_file *temp, const char *name) {
    char hidden[HIDDEN_SIZE], piece[16384];
    const char *from = draft_name(temp, hidden), *slash = strrchr(name, '/');
    struct bytes beside = {0};
    bytes_printf(&beside, "%.*s%s", slash ? (int)(slash + 1 - name) : 0, name, from);
    struct temp_file copy = {.folder = temp->folder, .name = beside.data};
    int fd = openat(temp->folder, from, O_RDONLY | O_CLOEXEC), error = fd < 0 ? -errno : 0;
    for (ssize_t size = 1; !error && size > 0;) {
        size = read(fd, piece, sizeof piece);
        error = size < 0 ? -errno : temp_file_write(&copy, piece, size);
    }
    if (fd >= 0)
        close(fd);
    if (!error && !(error = temp_file_close(&copy)) && !(error = rename_to(&copy, name)))
        temp_file_discard(temp);
    temp_file_discard(&copy);
    free(beside.data);
    return error;
}

int temp_file_commit(struct temp_file *temp, const char *name) {
    int error = temp->exists ? 0 : temp_file_write(temp, "", 0);
    if (error || (error = temp_file_close(temp)))
        return error;
    error = rename_to(temp, name);
    if (error == -ENOENT && !(error = make_folders(temp->folder, name)))
        error = rename_to(temp, name);
    if (error == -EXDEV)
        error = copy_to(temp, name);
    temp->exists = error != 0;
    return error;
}

void temp_file_discard(struct temp_file *temp) {
    temp_file_close(temp);
    char hidden[HIDDEN_SIZE];
    if (temp->exists)
        unlinkat(temp->folder, draft_name(temp, hidden), 0);
    temp->exists = false;
}
