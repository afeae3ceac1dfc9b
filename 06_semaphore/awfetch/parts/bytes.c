#include "bytes.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *checked(void *allocated) {
    if (!allocated) {
        fputs("awfetch: out of memory\n", stderr);
        _Exit(1);
    }
    return allocated;
}

char *bytes_reserve(struct bytes *bytes, size_t size) {
    if (!bytes->data || bytes->size + size >= bytes->capacity) {
        bytes->capacity = 2 * bytes->size + size + 64;
        bytes->data = checked(realloc(bytes->data, bytes->capacity));
    }
    return bytes->data + bytes->size;
}

void bytes_add(struct bytes *bytes, const void *data, size_t size) {
    *(char *)mempcpy(bytes_reserve(bytes, size), data, size) = '\0';
    bytes->size += size;
}

void bytes_add_text(struct bytes *bytes, const char *text) {
    bytes_add(bytes, text, strlen(text));
}

void bytes_printf(struct bytes *bytes, const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        text = NULL;
    va_end(arguments);
    bytes_add_text(bytes, checked(text));
    free(text);
}

/* FNV-1a, with a last stir so that sums of hashes do not cancel. */
uint64_t hash_text(uint64_t seed, const char *text) {
    uint64_t hash = (seed + 1) * 0x9e3779b97f4a7c15;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
    return hash ^ hash >> 32;
}
