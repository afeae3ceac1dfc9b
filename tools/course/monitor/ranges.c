#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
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

/* The kernel does the reading, and so a bad address is only an error. */
bool monitor_peek(void *to, const void *from, size_t size) {
    int saved = errno;
    long count = syscall(SYS_process_vm_readv, getpid(), &(struct iovec){to, size}, 1L,
                         &(struct iovec){(void *)from, size}, 1L, 0L);
    errno = saved;
    return count == (long)size;
}

void *monitor_reserve(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        abort();
    return memory;
}
