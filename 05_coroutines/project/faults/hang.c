/* Wrong on purpose: a wake-up is lost. */
#include "toy.h"

static aw_link hungry = {&hungry, &hungry};

static void cook(void *dinner) {
    *(bool *)dinner = true;
    if (!aw_list_empty(&hungry)) {
        aw_link *first = hungry.next;
        aw_list_remove(first);
        aw_list_append(&ready, first);
    }
}

static void eat(void *dinner) {
    park(&hungry);
    printf("dinner: %d\n", *(bool *)dinner);
}

int main(void) {
    bool dinner = false;
    spawn(cook, &dinner);
    spawn(eat, &dinner);
    run();
    return 0;
}
