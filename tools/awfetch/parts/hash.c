#include "hash.h"

#include <string.h>

unsigned hash_bytes(const void *data, size_t size) {
    uint64_t hash = size, word = 0;
    for (size_t at = 0; at + 8 < size; at += 8) {
        memcpy(&word, (const char *)data + at, 8);
        hash = (hash ^ hash >> 32 ^ word) * 0x9e3779b97f4a7c15;
    }
    memcpy(&word, (const char *)data + (size < 8 ? 0 : size - 8), size < 8 ? size : 8);
    hash = (hash ^ hash >> 32 ^ word) * 0x9e3779b97f4a7c15;
    return (hash ^ hash >> 32) * 0x9e3779b97f4a7c15 >> 32;
}

/* FNV-1a, with a last stir so that sums of hashes do not cancel. */
uint64_t hash_text(uint64_t seed, const char *text) {
    uint64_t hash = (seed + 1) * 0x9e3779b97f4a7c15;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
    return hash ^ hash >> 32;
}
