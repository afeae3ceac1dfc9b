/* Hashes of text, and hash tables. */
#ifndef HASH_H
#define HASH_H

#include <stdint.h>

#include "bytes.h"

/* A quick hash for tables, which takes eight bytes at a step. */
unsigned hash_bytes(const void *data, size_t size);

#define HASH_FUNCTION(key, size, hash) ((hash) = hash_bytes(key, size))
#define uthash_fatal(message) checked(NULL)
#include <uthash.h>

/* Empties a uthash table, and frees its items. */
#define HASH_FREE(table)                                                                           \
    do {                                                                                           \
        __typeof__(table) item = (table), next;                                                    \
        HASH_CLEAR(hh, table);                                                                     \
        for (; item; item = next) {                                                                \
            next = item->hh.next;                                                                  \
            free(item);                                                                            \
        }                                                                                          \
    } while (0)

/* 64 bits of `text`. File names and --resume depend on it, so it may never change. */
uint64_t hash_text(uint64_t seed, const char *text);

#endif
