/* The folder, $SAVED, that a run saves its bodies in. Every tool names files in its own way, so
 * they are compared with the server's by size and checksum. */
#ifndef SAVED_H
#define SAVED_H

#include "suite.h"

const char *new_saved_folder(const point *job);

/* Each returns NULL, or what is wrong. */
const char *check_saved_bodies(const point *job);
const char *check_saved_site(void);

/* Frees the space, so that the next run does not compete with writing this one's files to disk. */
void empty_saved_files(void);

#endif
