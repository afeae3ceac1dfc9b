/* Two contexts that switch to each other, with libc's ucontext. The guest switches from inside a
 * call, and its local variable survives: the two things that a generator cannot do. */
#include <err.h>
#include <stdio.h>
#include <ucontext.h>

static ucontext_t host, guest;
static char guest_stack[256 * 1024];

static void report(int count) {
    printf("guest: %d\n", count);
    swapcontext(&guest, &host); /* returns when the host switches back */
}

static void count_to_three(void) {
    for (int count = 1; count <= 3; count++)
        report(count);
    puts("guest: done");
}

int main(void) {
    if (getcontext(&guest) < 0)
        err(1, "getcontext");
    guest.uc_stack = (stack_t){.ss_sp = guest_stack, .ss_size = sizeof guest_stack};
    guest.uc_link = &host; /* where to go when count_to_three returns */
    makecontext(&guest, count_to_three, 0);

    for (int turn = 1; turn <= 4; turn++) {
        printf("host: turn %d\n", turn);
        swapcontext(&host, &guest);
    }
    return 0;
}
