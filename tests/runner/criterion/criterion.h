/* The two macros of Criterion that tests/tasks uses. Criterion itself starts each test by running
 * its own program again, which qemu-user cannot follow without help from the host's kernel. */
#ifndef CRITERION_H
#define CRITERION_H

#include <stdio.h>
#include <stdlib.h>

void add_test(const char *name, void (*body)(void));

#define Test(suite, name, ...) DEFINE_TEST(suite##_##name, #suite "/" #name)
#define DEFINE_TEST(symbol, label)                                                                 \
    static void symbol(void);                                                                      \
    __attribute__((constructor)) static void add_##symbol(void) {                                  \
        add_test(label, symbol);                                                                   \
    }                                                                                              \
    static void symbol(void)

#define cr_assert(condition, ...)                                                                  \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: ", __FILE__, __LINE__);                                        \
            fprintf(stderr, __VA_ARGS__);                                                          \
            fputc('\n', stderr);                                                                   \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

#endif
