#include "aw_list.h"

static void connect_links(aw_link *left, aw_link *right) {
    left->next = right;
    right->previous = left;
}

void aw_list_init(aw_link *list) {
    connect_links(list, list);
}

bool aw_list_empty(const aw_link *list) {
    return list->previous == list;
}

void aw_list_append(aw_link *list, aw_link *link) {
    connect_links(list->previous, link);
    connect_links(link, list);
}

void aw_list_remove(aw_link *link) {
    connect_links(link->previous, link->next);
    connect_links(link, link);
}
