/* Saves a file atomically, whole or not at all: it grows under a hidden name or none, and gets its
 * own at the end. Each function that can fail returns 0 or a negative errno. */
#ifndef TEMP_FILE_H
#define TEMP_FILE_H

#include <stdbool.h>
#include <sys/types.h>

#include "bytes.h"

/* Creates a folder and its parents if need be, and gives the caller a descriptor of it. If no other
 * run is using the folder, it removes the temporary files that killed runs made there, and nothing
 * else. */
int output_folder_open(const char *path, int *folder);

/* Set the first two fields, and zero the rest. The first write that is not buffered creates it. */
struct temp_file {
    int folder;
    size_t buffer_size; /* small writes are gathered into ones of this size; 0 for no buffer */
    int fd;             /* may be read, between a write and a close */

    /* Private. */
    bool open;
    off_t size;
    struct bytes buffer;
    char name[40]; /* "" while there is no file */
};

int temp_file_write(struct temp_file *temp, const void *data, size_t size);

/* Writes what is buffered, and gives up the descriptor until the next write, so that 10,000 files
 * can share one. */
int temp_file_close(struct temp_file *temp);

/* Names the file `path`, which starts at the folder, and makes the folders on the way. If a
 * link leads from there to another file system, the file has to be copied first. */
int temp_file_commit(struct temp_file *temp, const char *path);

/* Removes whatever has been written and not committed. The struct can then be used again. */
void temp_file_discard(struct temp_file *temp);

#endif
