/* For the program that `make step` writes when a random scenario fails. */
#ifndef SHOW_H
#define SHOW_H

#include <stdio.h>
#include <string.h>

#include "aw_loop.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

typedef int socket_pair[2];

static aw_loop *loop;
static double loop_began;

static inline void use_loop(aw_loop *new_loop) {
    loop = new_loop;
    loop_began = aw_loop_now(loop);
}

/* The index of the element that `pointer` points to, or 0 if it is NULL. */
#define INDEX_IN(array, pointer) index_in(array, sizeof *(array), pointer)
static inline int index_in(const void *array, size_t size, const void *pointer) {
    return pointer ? ((const char *)pointer - (const char *)array) / size : 0;
}

/* Makes a call, prints when it returned and with what, and passes that on. */
#define SHOW(...) show(__func__, #__VA_ARGS__, __VA_ARGS__)
static inline int show(const char *function, const char *call, int result) {
    printf("%2.0f s, %s: %s = ", aw_loop_now(loop) - loop_began, function, call);
    if (result < -1 && strerrorname_np(-result))
        printf("-%s\n", strerrorname_np(-result));
    else
        printf("%d\n", result);
    fflush(stdout);
    return result;
}

#endif
