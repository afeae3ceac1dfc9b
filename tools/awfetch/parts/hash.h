/* Hashes of text. */
#ifndef HASH_H
#define HASH_H

#include <stdint.h>

#include "bytes.h"

#define uthash_fatal(message) checked(NULL)
#include <uthash.h>

/* 64 bits of `text`. File names and --resume depend on it, so it may never change. */
uint64_t hash_text(uint64_t seed, const char *text);

#endif
