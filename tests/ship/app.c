/* A user's program, built outside the checkout against the installed libawait. */
#include <await.h>
#include <stdio.h>

static int greet(void *arg) {
    int error = aw_sleep(0.001);
    if (!error)
        puts(arg);
    return error;
}

static int greet_all(void *arg) {
    aw_call calls[] = {{.fn = greet, .arg = arg}, {.fn = greet, .arg = arg}};
    return aw_gather(calls, 2);
}

int main(void) {
    return aw_run(greet_all, "hello") != 0;
}
