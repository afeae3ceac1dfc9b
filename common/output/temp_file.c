#include "temp_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "descriptors.h"

enum { FIRST_BUFFER = 64 << 10, LARGE_WRITE = 128 << 10 };

/* When sockets have taken every descriptor, giving this one up makes room to save their bodies. */
static int spare = -1;
static pthread_mutex_t spare_lock = PTHREAD_MUTEX_INITIALIZER;

/* A name is a random number, and a checksum of that and the folder's inode. So a name that checks
 * out was made here by us: a file that merely looks like ours, or a copy of one, fails. */
static int make_name(struct temp_file *temp, uint64_t number) {
    struct stat folder;
    if (fstat(temp->folder, &folder) < 0)
        return -errno;
    uint64_t checksum = (~number ^ folder.st_ino) * 0x9e3779b97f4a7c15;
    snprintf(temp->name, sizeof temp->name, ".%016" PRIx64 "%016" PRIx64 ".part", number, checksum);
    return 0;
}

static bool is_ours(int folder, const char *name) {
    char digits[17];
    struct temp_file temp = {.folder = folder};
    return sscanf(name, ".%16[0-9a-f]", digits) == 1 &&
           make_name(&temp, strtoull(digits, NULL, 16)) == 0 && strcmp(name, temp.name) == 0;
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

/* Every run holds a shared lock, so the temporary files that a run finds when alone are stale. */
static void remove_stale_files(int folder, const char *path) {
    DIR *listing = flock(folder, LOCK_EX | LOCK_NB) == 0 ? opendir(path) : NULL;
    for (struct dirent *entry; listing && (entry = readdir(listing));)
        if (is_ours(folder, entry->d_name))
            unlinkat(folder, entry->d_name, 0);
    if (listing)
        closedir(listing);
    /* Wait for another run that is doing the same, but not for ever for a lock of the user's. */
    for (int i = 0; i < 1000 && flock(folder, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK; i++)
        usleep(1000);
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
    remove_stale_files(*folder, path);
    if (spare < 0)
        spare = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    return 0;
}

static int open_file(struct temp_file *temp, int flags) {
    flags |= O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC;
    temp->fd = openat(temp->folder, temp->name, flags, 0666);
    temp->open = temp->fd >= 0;
    return temp->open ? 0 : -errno;
}

static int choose_name(struct temp_file *temp) {
    uint64_t number;
    return getrandom(&number, sizeof number, 0) < 0 ? -errno : make_name(temp, number);
}

static int create_file(struct temp_file *temp) {
    int error = choose_name(temp);
    if (error || (error = open_file(temp, O_CREAT | O_EXCL)))
        temp->name[0] = '\0';
    temp->size = 0;
    return error;
}

/* ext4 takes a large write a quarter faster into space that it has allocated in one step. */
static int append(struct temp_file *temp, const void *data, size_t size) {
    int error = temp->open ? 0 : temp->name[0] ? open_file(temp, 0) : create_file(temp);
    if (error)
        return error;
    if (size >= LARGE_WRITE)
        fallocate(temp->fd, FALLOC_FL_KEEP_SIZE, temp->size, (off_t)size);
    temp->size += (off_t)size;
    return write_all(temp->fd, data, size);
}

static int close_file(struct temp_file *temp) {
    bool was_open = temp->open;
    temp->open = false;
    return was_open && close(temp->fd) < 0 ? -errno : 0;
}

static int write_through(struct temp_file *temp, const void *data, size_t size) {
    int error = append(temp, data, size);
    if (error != -EMFILE)
        return error;
    pthread_mutex_lock(&spare_lock);
    close(spare);
    error = append(temp, data, size);
    int closing = close_file(temp);
    spare = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    pthread_mutex_unlock(&spare_lock);
    return error ? error : closing;
}

static int flush(struct temp_file *temp) {
    size_t size = temp->buffer.size;
    temp->buffer.size = 0;
    return size ? write_through(temp, temp->buffer.data, size) : 0;
}

int temp_file_write(struct temp_file *temp, const void *data, size_t size) {
    if (temp->buffer_size == 0)
        return write_through(temp, data, size);
    if (!temp->buffer.data) /* room for most files, so that it need not be moved */
        bytes_reserve(&temp->buffer, MIN(temp->buffer_size, FIRST_BUFFER));
    int error = 0;
    for (size_t done = 0, piece; !error && done < size; done += piece) {
        piece = MIN(size - done, temp->buffer_size - temp->buffer.size);
        bytes_add(&temp->buffer, (const char *)data + done, piece);
        if (temp->buffer.size == temp->buffer_size)
            error = flush(temp);
    }
    return error;
}

int temp_file_close(struct temp_file *temp) {
    int error = flush(temp), closing = close_file(temp);
    free(temp->buffer.data);
    temp->buffer = (struct bytes){0};
    return error ? error : closing;
}

static int rename_to(struct temp_file *temp, int folder, const char *path) {
    if (renameat(temp->folder, temp->name, folder, path) < 0)
        return -errno;
    temp->name[0] = '\0';
    return 0;
}

/* No rename crosses file systems, so the bytes go to a second file, beside their destination. */
static int copy_to(struct temp_file *temp, const char *path) {
    char *parent = checked(strdup(path)), piece[16384];
    struct temp_file copy = {.folder = openat(temp->folder, dirname(parent), O_PATH | O_CLOEXEC)};
    int fd = copy.folder < 0 ? -1 : openat(temp->folder, temp->name, O_RDONLY | O_CLOEXEC);
    int error = fd < 0 ? -errno : 0;
    for (ssize_t size = 1; !error && size > 0;) {
        size = read(fd, piece, sizeof piece);
        error = size < 0 ? -errno : temp_file_write(&copy, piece, size);
    }
    if (!error && !(error = temp_file_close(&copy)) &&
        !(error = rename_to(&copy, temp->folder, path)))
        temp_file_discard(temp);
    temp_file_discard(&copy);
    if (fd >= 0)
        close(fd);
    if (copy.folder >= 0)
        close(copy.folder);
    free(parent);
    return error;
}

/* Before Linux 6.10, only root may take the shorter way. */
static bool link_to(int fd, int folder, const char *path) {
    if (linkat(fd, "", folder, path, AT_EMPTY_PATH) == 0)
        return true;
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    return linkat(AT_FDCWD, link, folder, path, AT_SYMLINK_FOLLOW) == 0;
}

/* A temporary name costs a small file a fifth more. So one that is all in its buffer is written
 * with no name, and then linked. A link cannot replace a file or make a folder: for those it gets a
 * temporary name after all. Returns whether it is at `path`. */
static bool commit_unnamed(struct temp_file *temp, const char *path) {
    int fd = openat(temp->folder, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0) /* NFS, for one, has no such files */
        return false;
    bool written = write_all(fd, temp->buffer.data, temp->buffer.size) == 0;
    bool committed = written && link_to(fd, temp->folder, path);
    if (committed || (written && !choose_name(temp) && link_to(fd, temp->folder, temp->name)))
        temp->buffer.size = 0;
    else
        temp->name[0] = '\0';
    close(fd);
    return committed;
}

int temp_file_commit(struct temp_file *temp, const char *path) {
    if (!temp->name[0] && commit_unnamed(temp, path))
        return temp_file_close(temp);
    int error = temp->name[0] ? 0 : write_through(temp, "", 0);
    if (error || (error = temp_file_close(temp)))
        return error;
    error = rename_to(temp, temp->folder, path);
    if (error == -ENOENT && !(error = make_folders(temp->folder, path)))
        error = rename_to(temp, temp->folder, path);
    return error == -EXDEV ? copy_to(temp, path) : error;
}

void temp_file_discard(struct temp_file *temp) {
    temp->buffer.size = 0;
    temp_file_close(temp);
    if (temp->name[0])
        unlinkat(temp->folder, temp->name, 0);
    temp->name[0] = '\0';
}
