/* The memory that the reader's code maps. As with the heap, a mapping has leaked if no chain of
 * pointers leads to it from a global. So a pool of stacks may stay, and a lost guard may not. */
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "internal.h"
#include "sanitizer.h"

extern char __data_start[], _end[];

/* A mapping, or in the search a block from malloc. */
struct block {
    struct range range;
    struct backtrace backtrace; /* of its mmap, or of the munmap that left only this part */
    bool is_remainder, reached;
    struct block *next_to_scan;
};

static void *mappings;
static long mapping_count;

static size_t whole_pages(size_t size) {
    size_t page = getpagesize();
    return (size + page - 1) / page * page;
}

static struct block *add_block(void **set, char *start, char *end) {
    struct block *block = calloc(1, sizeof *block);
    if (!block)
        abort();
    block->range = (struct range){start, end};
    monitor_range_add(set, &block->range);
    return block;
}

static void add_mapping(char *start, char *end, bool is_remainder) {
    if (start >= end)
        return;
    struct block *mapping = add_block(&mappings, start, end);
    mapping->backtrace = monitor_backtrace();
    mapping->is_remainder = is_remainder;
    mapping_count++;
}

/* The mapping that has all of these bytes, or NULL. */
static struct block *mapping_with(char *start, size_t size) {
    struct block *mapping = monitor_range_find(&mappings, start, 1);
    return mapping && size <= (size_t)(mapping->range.end - start) ? mapping : NULL;
}

static void remove_mappings(char *start, size_t size) {
    size = whole_pages(size);
    for (struct block *mapping; (mapping = monitor_range_find(&mappings, start, size));) {
        struct range old = mapping->range;
        monitor_range_remove(&mappings, &mapping->range);
        free(mapping);
        mapping_count--;
        add_mapping(old.start, start, true);
        add_mapping(start + size, old.end, true);
    }
}

static void *mapped(char *start, size_t size) {
    monitor_trace_result((long)start);
    if (start != MAP_FAILED && !mapping_with(start, size)) { /* as MAP_FIXED within one would be */
        remove_mappings(start, size);
        add_mapping(start, start + whole_pages(size), false);
    }
    return start;
}

void *monitored_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset) {
    monitor_trace("call", monitor_running, "mmap(%zu KiB)", size / 1024);
    bool allowed = monitor_may_allocate();
    return mapped(allowed ? mmap(address, size, protection, flags, fd, offset) : MAP_FAILED, size);
}

/* Its name under _FILE_OFFSET_BITS=64. */
__typeof__(monitored_mmap) monitored_mmap64 __attribute__((alias("monitored_mmap")));

void *monitored_mremap(void *old, size_t old_size, size_t size, int flags, void *address) {
    monitor_trace("call", monitor_running, "mremap(%p, %zu KiB)", old, size / 1024);
    void *start = mremap(old, old_size, size, flags, address);
    if (start != MAP_FAILED)
        remove_mappings(old, old_size);
    return mapped(start, size);
}

int monitored_mprotect(void *start, size_t size, int protection) {
    monitor_trace("call", monitor_running, "mprotect(%p, %zu KiB)", start, size / 1024);
    int result = mprotect(start, size, protection);
    monitor_trace_result(result);
    return result;
}

int monitored_munmap(void *start, size_t size) {
    monitor_trace("call", monitor_running, "munmap(%p, %zu KiB)", start, size / 1024);
    if (size && (uintptr_t)start % getpagesize() == 0) { /* otherwise the kernel refuses */
        if (!mapping_with(start, size))
            monitor_fail("It crashed: it unmapped memory that it had not mapped.\n"
                         "munmap takes the address and the size that mmap had, and only once.");
        monitor_release_stacks(start, size);
        remove_mappings(start, size);
    }
    int result = munmap(start, size);
    monitor_trace_result(result);
    return result;
}

/* ---- The search ---- */

struct search {
    void *heap_blocks;
    struct block *to_scan;
    long unreached;
    bool in_mapping; /* from which, as for LeakSanitizer, no pointer to the heap counts */
};

static void follow(struct search *search, char *pointer) {
    struct block *block = monitor_range_find(&mappings, pointer, 1);
    if (block) {
        search->unreached -= !block->reached;
    } else if (!search->in_mapping && !monitor_range_find(&search->heap_blocks, pointer, 1) &&
               monitor_peek(&(char){0}, pointer, 1)) {
        char *start;
        size_t size;
        if (strcmp(__asan_locate_address(pointer, NULL, 0, (void **)&start, &size), "heap") == 0 &&
            pointer >= start && pointer < start + size && !__asan_address_is_poisoned(start))
            block = add_block(&search->heap_blocks, start, start + size);
    }
    if (block && !block->reached) {
        block->reached = true;
        block->next_to_scan = search->to_scan;
        search->to_scan = block;
    }
}

static void scan(struct search *search, char *start, char *end) {
    for (char **word = (char **)start; (char *)(word + 1) <= end; word++)
        if (*word >= _end && (*word < start || *word >= end) && monitor_is_pointer(*word) &&
            (void *)word != &mappings)
            follow(search, *word);
}

/* Of a mapping, only the pages that were touched, and can be read. */
static void scan_block(struct search *search, struct range range) {
    search->in_mapping = monitor_range_find(&mappings, range.start, 1);
    if (!search->in_mapping) {
        scan(search, range.start, range.end);
        return;
    }
    size_t page = getpagesize(), count = (range.end - range.start) / page;
    unsigned char *resident = calloc(count, 1);
    if (!resident || mincore(range.start, count * page, resident) < 0)
        count = 0;
    for (size_t i = 0; i < count; i++) {
        char *start = range.start + i * page;
        if (resident[i] & 1 && monitor_peek(&(char){0}, start, 1))
            scan(search, start, start + page);
    }
    free(resident);
}

static void find_unreached(const void *node, VISIT visit, void *found) {
    struct block *mapping = *(struct block *const *)node;
    if (visit != leaf && visit != postorder)
        return;
    if (!mapping->reached)
        *(struct block **)found = mapping;
    mapping->reached = false;
}

void monitor_check_mappings(void) {
    if (!mapping_count)
        return;
    struct search search = {.unreached = mapping_count};
    scan(&search, __data_start, _end);
    while (search.unreached && search.to_scan) {
        struct block *block = search.to_scan;
        search.to_scan = block->next_to_scan;
        scan_block(&search, block->range);
    }
    tdestroy(search.heap_blocks, free);
    struct block *lost = NULL;
    twalk_r(mappings, find_unreached, &lost);
    if (!lost)
        return;
    monitor_begin();
    monitor_print("It leaks mappings: %ld %s still there at the end, with no pointer to %s.\n"
                  "Each needs a munmap with the address and the size that mmap had.\n"
                  "\nOne of %td KiB was %s at:\n",
                  search.unreached, search.unreached > 1 ? "are" : "is",
                  search.unreached > 1 ? "them" : "it",
                  (lost->range.end - lost->range.start) / 1024,
                  lost->is_remainder ? "left behind by the munmap" : "mapped");
    monitor_print_backtrace(&lost->backtrace);
    monitor_end();
}
