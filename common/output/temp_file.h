/* Saves a file atomically, whole or not at all: a temporary file grows under a hidden name, and is renamed
 * at the end. Each function that can fail returns 0 or a negative errno. */
#ifndef DRAFT_H
#define DRAFT_H

#include <stdbool.h>
#include <stddef.h>

/* Creates a folder and its parents if need be, and gives the caller a descriptor of it. If no other
 * run is using the folder, it removes the drafts that killed runs have left there. */
int output_folder_open(const char *path, int *folder);

/* Set `folder`, and a `number` that no other temp of this process has, or else a `name` to grow
 * under in place of the hidden one. Zero the rest. */
struct temp_file {
    int folder;
    size_t number;
    const char *name;
    int fd; /* may be read, between a write and a close */

    /* Private. */
    bool exists, open;
};

int temp_file_write(struct temp_file *temp, const void *data, size_t size);

/* Gives up the temporary file's descriptor until the next write, so that 10,000 drafts can share one. */
int temp_file_close(struct temp_file *temp);

/* Gives the temporary file its name, which is a path inside the folder. Makes the folders on that path.
 * If a link leads from there to another file system, the temporary file has to be copied first. */
int temp_file_commit(struct temp_file *temp, const char *name);

/* Removes whatever has been written and not kept. The temp can then be used again. */
void temp_file_discard(struct temp_file *temp);

#endif
