/* What the fuzz targets share. */
#ifndef FUZZ_H
#define FUZZ_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Folds bytes into a running hash, which does not depend on how they were split. */
static inline void digest(uint64_t *hash, const void *data, size_t size) {
    for (size_t i = 0; i < size; i++)
        *hash = *hash * 1099511628211U + ((const uint8_t *)data)[i] + 1;
}

#endif
