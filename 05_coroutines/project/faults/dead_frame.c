/* Wrong on purpose: a task's argument is gone before the task runs. */
#include "toy.h"

static void greet(void *number) {
    printf("hello, guest %d\n", *(int *)number);
}

static void invite(int guest) {
    int number = guest + 1;
    spawn(greet, &number);
}

int main(void) {
    invite(0);
    invite(1);
    run();
    return 0;
}
