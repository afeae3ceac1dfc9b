/* Memory, growing buffers and a hash. awfetch ends when memory runs out: as after any other sudden
 * end, its results file then holds only true records. */
#ifndef BYTES_H
#define BYTES_H

#include <stddef.h>
#include <stdint.h>

#define uthash_fatal(message) checked(NULL)

/* Returns what an allocation returned, unless that is NULL. */
void *checked(void *allocated) __attribute__((returns_nonnull));

/* Starts zeroed; the owner frees `data`, which has a NUL after it once anything is added. */
struct bytes {
    char *data;
    size_t size, capacity;
};

/* Makes room for `size` more bytes and a NUL, and returns where they go. */
char *bytes_reserve(struct bytes *bytes, size_t size);
void bytes_add(struct bytes *bytes, const void *data, size_t size);
void bytes_add_text(struct bytes *bytes, const char *text);
void bytes_printf(struct bytes *bytes, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* 64 bits of `text`. File names and --resume depend on it, so it may never change. */
uint64_t hash_text(uint64_t seed, const char *text);

#endif
