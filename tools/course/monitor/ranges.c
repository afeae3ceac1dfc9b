#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "internal.h"

/* Ranges that overlap are equal, so a search finds whichever member it touches. */
static int compare(const void *left, const void *right) {
    const struct range *a = left, *b = right;
    return (a->start >= b->end) - (a->end <= b->start);
}

void monitor_range_add(void **set, struct range *member) {
    if (!tsearch(member, set, compare))
        abort();
}

void monitor_range_remove(void **set, struct range *member) {
    tdelete(member, set, compare);
}

void *monitor_range_find(void *const *set, const void *start, size_t size) {
    void **node = tfind(&(struct range){(char *)start, (char *)start + size}, set, compare);
    return node ? *node : NULL;
}

bool monitor_is_pointer(const void *word) {
    return (uintptr_t)word >= 4096 && (uintptr_t)word >> 48 == 0;
}

/* The kernel reads this call's set of signals before it refuses the meaningless first argument. No
 * container forbids that, as some do the calls that are meant for reading memory. */
static bool is_readable(const char *address) {
    uintptr_t word = (uintptr_t)address / 8 * 8;
    int saved = errno;
    bool readable = word && syscall(SYS_rt_sigprocmask, -1L, word, 0L, 8L) < 0 && errno == EINVAL;
    errno = saved;
    return readable;
}

/* Not memcpy, which AddressSanitizer would check. */
bool monitor_peek(void *to, const void *from, size_t size) {
    const char *bytes = from;
    if (!is_readable(bytes) || !is_readable(bytes + size - 1))
        return false;
    for (size_t i = 0; i < size; i++)
        ((char *)to)[i] = bytes[i];
    return true;
}

void *monitor_reserve(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        abort();
    return memory;
}
