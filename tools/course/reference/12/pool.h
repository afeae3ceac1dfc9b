/* The program's connections, in use and idle. */
#ifndef POOL_H
#define POOL_H

#include "origin.h"

/* At most `capacity` will be open, of which the caller never uses more. Returns 0 or -ENOMEM. */
int pool_open(size_t capacity);
void pool_close(void);

/* An idle connection to `origin`, or -1. */
int pool_reuse(const struct origin *origin);

/* A new one. Returns 0 or a negative errno. */
int pool_connect(const struct origin *origin, int *fd);

/* Each connection from those two comes back through one of these. */
void pool_keep(const struct origin *origin, int fd);
void pool_discard(int fd);

#endif
