/* A ring of links, of which the list is one. So there is no NULL, and no special case. */
#include "aw_list.h"

void aw_list_init(aw_link *list) {
    *list = (aw_link){list, list};
}

bool aw_list_empty(const aw_link *list) {
    return list->next == list;
}

void aw_list_append(aw_link *list, aw_link *link) {
    *link = (aw_link){.next = list, .previous = list->previous};
    list->previous->next = link;
    list->previous = link;
}

void aw_list_remove(aw_link *link) {
    link->next->previous = link->previous;
    link->previous->next = link->next;
    aw_list_init(link);
}
