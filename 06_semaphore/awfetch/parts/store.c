#include "store.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bytes.h"
#include "url.h"

#define DRAFT_PREFIX ".awfetch-"
enum { MAX_SEGMENT = 100, MAX_FOLDERS = 800, MAX_EXTENSION = 8 };

static bool is_plain(const char *text, size_t i) {
    return isalnum((unsigned char)text[i]) || text[i] == '_' || (i && strchr(".-", text[i]));
}

/* The length of an ending such as ".html", or 0. That of "3.11" is none. */
static size_t extension_length(const char *segment, size_t size) {
    const char *dot = memrchr(segment, '.', size);
    size_t length = dot ? segment + size - dot : 0;
    return length > 1 && length <= MAX_EXTENSION && isalpha((unsigned char)dot[1]) ? length : 0;
}

/* Adds text with _ for each unsafe byte, and says whether it went in whole and unchanged. */
static bool add_safely(struct bytes *name, const char *text, size_t size) {
    bool same = size > 0 && size <= MAX_SEGMENT;
    for (size_t i = 0; i < size && i < MAX_SEGMENT; i++) {
        same &= is_plain(text, i);
        bytes_add(name, is_plain(text, i) ? text + i : "_", 1);
    }
    return same;
}

/* A file's name ends in an extension or holds a ~, and a folder's does neither, so the two never
 * clash. Whenever the name leaves out anything of the URL, it gets the URL's hash after a ~. */
char *store_name(const char *url) {
    struct bytes name = {0};
    const char *host = url_host(url), *path = url_path(url);
    const char *port = memrchr(host, ':', path - host);
    bool exact = host[-1] != '@' && !strchr(path, '?');
    exact &= add_safely(&name, host, (port ? port : path) - host);
    if (port) {
        bytes_add_text(&name, "+");
        exact &= add_safely(&name, port + 1, path - port - 1);
    }
    bytes_add_text(&name, url_is_https(url) ? "/" : "+http/");

    size_t size;
    for (path++; size = strcspn(path, "/?"), path[size] == '/'; path += size + 1) {
        size_t start = name.size;
        if (size == 0 || start > MAX_FOLDERS) {
            exact = false;
            continue;
        }
        exact &= add_safely(&name, path, size);
        bytes_add_text(&name, extension_length(name.data + start, name.size - start) ? "+/" : "/");
    }

    size_t extension = extension_length(path, size);
    exact &= add_safely(&name, size ? path : "index", size ? size - extension : strlen("index"));
    size_t stem = name.size;
    if (extension) {
        bytes_add_text(&name, ".");
        exact &= add_safely(&name, path + size - extension + 1, extension - 1);
    }
    if (exact && extension)
        return name.data;
    struct bytes hashed = {0};
    bytes_printf(&hashed, "%.*s~%016" PRIx64 "%s", (int)stem, name.data, hash_text(0, url),
                 name.data + stem);
    free(name.data);
    return hashed.data;
}

/* Makes each folder that has a slash after it in `path`. */
static int make_folders(int parent, const char *path) {
    char *copy = checked(strdup(path));
    int error = 0;
    for (char *slash = copy; !error && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdirat(parent, copy, 0777) < 0 && errno != EEXIST)
            error = -errno;
        *slash = '/';
    }
    free(copy);
    return error;
}

int store_open(const char *path, int *folder) {
    struct bytes inside = {0};
    bytes_printf(&inside, "%s/", path);
    int error = make_folders(AT_FDCWD, inside.data);
    free(inside.data);
    if (error)
        return error;
    *folder = access(path, W_OK) < 0 ? -1 : open(path, O_DIRECTORY | O_CLOEXEC);
    if (*folder < 0)
        return -errno;
    /* Every run holds a shared lock, so the drafts that a run finds when alone are nobody's. */
    DIR *listing = flock(*folder, LOCK_EX | LOCK_NB) == 0 ? opendir(path) : NULL;
    for (struct dirent *entry; listing && (entry = readdir(listing));)
        if (strncmp(entry->d_name, DRAFT_PREFIX, strlen(DRAFT_PREFIX)) == 0)
            unlinkat(*folder, entry->d_name, 0);
    if (listing)
        closedir(listing);
    flock(*folder, LOCK_SH | LOCK_NB);
    return 0;
}

int draft_write(struct draft *draft, const void *data, size_t size) {
    static size_t drafts;
    if (!draft->name[0]) {
        snprintf(draft->name, sizeof draft->name, DRAFT_PREFIX "%d-%zu", getpid(), drafts++);
        int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
        draft->fd = openat(draft->folder, draft->name, flags, 0666);
        if (draft->fd < 0) {
            draft->name[0] = '\0';
            return -errno;
        }
    }
    for (size_t done = 0; done < size;) {
        ssize_t written = write(draft->fd, (const char *)data + done, size - done);
        if (written < 0)
            return -errno;
        done += written;
    }
    return 0;
}

static int move(const struct draft *draft, const char *name) {
    return renameat(draft->folder, draft->name, draft->folder, name) < 0 ? -errno : 0;
}

int draft_keep(struct draft *draft, const char *name) {
    int error = draft_write(draft, "", 0); /* an empty body has made no file yet */
    if (error)
        return error;
    error = close(draft->fd) < 0 ? -errno : move(draft, name);
    draft->fd = -1;
    if (error == -ENOENT && !(error = make_folders(draft->folder, name)))
        error = move(draft, name);
    if (!error)
        draft->name[0] = '\0';
    return error;
}

void draft_discard(struct draft *draft) {
    if (!draft->name[0])
        return;
    if (draft->fd >= 0)
        close(draft->fd);
    unlinkat(draft->folder, draft->name, 0);
    draft->name[0] = '\0';
}
