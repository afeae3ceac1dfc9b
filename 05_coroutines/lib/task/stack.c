#include "stack.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "checkers.h"

#ifndef MADV_GUARD_INSTALL
#define MADV_GUARD_INSTALL 102 /* Linux 6.13 */
#endif

#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22 /* Linux 5.14 */
#endif

#ifndef PIDFD_SELF
#define PIDFD_SELF (-10000) /* Linux 6.15 */
#endif

enum { MAX_SLAB = 64 }; /* in stacks */

static size_t slot_size(const aw_stack_pool *pool) {
    return AW_GUARD_SIZE + pool->stack_size;
}

void aw_stack_pool_init(aw_stack_pool *pool, size_t stack_size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    *pool = (aw_stack_pool){.stack_size = (stack_size + page - 1) / page * page};
}

/* In a burst of new tasks, each would pay a system call for its guard. The newest kernels guard a
 * whole slab in one call. Returns whether that worked. */
static bool guard_slab(aw_stack_pool *pool) {
    if (pool->use_mprotect || RUNNING_ON_VALGRIND)
        return false;
    struct iovec guards[MAX_SLAB];
    for (size_t i = 0; i < MAX_SLAB; i++)
        guards[i] = (struct iovec){pool->slab + i * slot_size(pool), AW_GUARD_SIZE};
    return syscall(SYS_process_madvise, PIDFD_SELF, guards, MAX_SLAB, MADV_GUARD_INSTALL, 0) ==
           (long)MAX_SLAB * AW_GUARD_SIZE;
}

static int map_slab(aw_stack_pool *pool) {
    size_t count = pool->made < MAX_SLAB ? pool->made + 1 : MAX_SLAB;
    if (pool->made + count > pool->capacity) { /* room now, so that giving back cannot fail */
        size_t capacity = 2 * (pool->made + count);
        aw_stack *stacks = realloc(pool->free, capacity * sizeof *stacks);
        if (!stacks)
            return -ENOMEM;
        pool->free = stacks;
        pool->capacity = capacity;
    }
    size_t size = count * slot_size(pool);
    char *slab = mmap(NULL, size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (slab == MAP_FAILED)
        return -ENOMEM;
    madvise(slab, size, MADV_NOHUGEPAGE); /* or touching one page could cost 2 MiB */
    pool->slab = slab;
    pool->slab_left = count;
    pool->slab_guarded = count == MAX_SLAB && guard_slab(pool);
    return 0;
}

/* mprotect splits the mapping in two for each guard, and the kernel limits a process's mappings.
 * Newer kernels can mark a guard in the page tables instead. An emulator may say yes to that and do
 * nothing, so the first guard is put to the test: reading it has to fail. */
static int guard(aw_stack_pool *pool, char *start) {
    if (!pool->use_mprotect) {
        if (madvise(start, AW_GUARD_SIZE, MADV_GUARD_INSTALL) == 0 &&
            (pool->made > 0 || madvise(start, AW_GUARD_SIZE, MADV_POPULATE_READ) < 0))
            return 0;
        pool->use_mprotect = true;
    }
    return mprotect(start, AW_GUARD_SIZE, PROT_NONE) == 0 ? 0 : -ENOMEM;
}

static int make_stack(aw_stack_pool *pool, aw_stack *stack) {
    int error = pool->slab_left ? 0 : map_slab(pool);
    if (!error && !pool->slab_guarded)
        error = guard(pool, pool->slab);
    if (error && pool->use_mprotect && !pool->warned) { /* ENOMEM alone would suggest a leak */
        pool->warned = true;
        fprintf(stderr,
                "libawait: no room for more than %zu stacks. On this kernel each takes two of "
                "vm.max_map_count: raise that, or run fewer tasks at once\n",
                pool->made);
    }
    if (error)
        return error;
    stack->bottom = pool->slab + AW_GUARD_SIZE;
    stack->valgrind_id = checkers_add_stack(stack->bottom, pool->stack_size);
    pool->slab += slot_size(pool);
    pool->slab_left--;
    pool->made++;
    return 0;
}

int aw_stack_take(aw_stack_pool *pool, aw_stack *stack) {
    if (!pool->free_count)
        return make_stack(pool, stack);
    *stack = pool->free[--pool->free_count];
    if (pool->low_water > pool->free_count)
        pool->low_water = pool->free_count;
    if (pool->cold > pool->free_count)
        pool->cold = pool->free_count;
    checkers_wipe_stack(stack->bottom, pool->stack_size);
    return 0;
}

void aw_stack_give_back(aw_stack_pool *pool, aw_stack stack) {
    pool->free[pool->free_count++] = stack;
}

void aw_stack_pool_trim(aw_stack_pool *pool) {
    for (; pool->cold < pool->low_water; pool->cold++)
        madvise(pool->free[pool->cold].bottom, pool->stack_size, MADV_DONTNEED);
    pool->low_water = pool->free_count;
}

static int by_address(const void *a, const void *b) {
    const char *left = ((const aw_stack *)a)->bottom, *right = ((const aw_stack *)b)->bottom;
    return (left > right) - (left < right);
}

void aw_stack_pool_destroy(aw_stack_pool *pool) {
    if (pool->free_count)
        qsort(pool->free, pool->free_count, sizeof *pool->free, by_address);
    /* Neighbours go in one call, which costs far less than one call each. */
    for (size_t first = 0, i = 0; i < pool->free_count; i++) {
        const aw_stack *stack = &pool->free[i];
        checkers_remove_stack(stack->valgrind_id, stack->bottom, pool->stack_size);
        if (i + 1 == pool->free_count || stack[1].bottom != stack->bottom + slot_size(pool)) {
            munmap(pool->free[first].bottom - AW_GUARD_SIZE, (i + 1 - first) * slot_size(pool));
            first = i + 1;
        }
    }
    if (pool->slab_left)
        munmap(pool->slab, pool->slab_left * slot_size(pool));
    free(pool->free);
}
