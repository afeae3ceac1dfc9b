/* A circular list whose links live inside its members, so that joining and leaving take constant
 * time and cannot fail. The list itself is one more link; neither it nor a member may be moved
 * while linked. */
#ifndef AW_LIST_H
#define AW_LIST_H

#include <stdbool.h>
#include <stddef.h>

typedef struct aw_link {
    struct aw_link *next, *previous;
} aw_link;

/* The struct of `type` whose field `member` is at `pointer`. */
#define aw_container(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

static inline void aw_list_init(aw_link *list) {
    list->next = list->previous = list;
}

static inline bool aw_list_empty(const aw_link *list) {
    return list->next == list;
}

static inline void aw_list_append(aw_link *list, aw_link *link) {
    link->next = list;
    link->previous = list->previous;
    list->previous->next = link;
    list->previous = link;
}

/* Leaves `link` linked to itself, so removing it twice is harmless. */
static inline void aw_list_remove(aw_link *link) {
    link->previous->next = link->next;
    link->next->previous = link->previous;
    aw_list_init(link);
}

#endif
