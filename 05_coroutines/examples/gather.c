/* Calls in a row take the sum of their waits, and gathered calls take the longest. Either way the
 * results are in the order of the calls. The clock is virtual, so the seconds pass at once. */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "aw_group.h"

struct dish {
    const char *name;
    int seconds;
    double ready_at;
};

static int cook(void *arg) {
    struct dish *dish = arg;
    int error = aw_sleep(dish->seconds);
    if (error)
        return error;
    dish->ready_at = aw_now();
    printf("  %s is ready\n", dish->name);
    return 0;
}

static int breakfast(void *unused) {
    (void)unused;
    struct dish egg = {"egg", 5, 0}, tea = {"tea", 3, 0}, toast = {"toast", 4, 0};

    double start = aw_now();
    int error = cook(&tea);
    if (!error)
        error = cook(&toast);
    if (error)
        return error;
    printf("two in a row took %.0f seconds\n", aw_now() - start);

    start = aw_now();
    aw_call calls[] = {{cook, &egg, 0}, {cook, &tea, 0}, {cook, &toast, 0}};
    error = aw_gather(calls, 3);
    printf("three gathered took %.0f seconds\n", aw_now() - start);

    for (int i = 0; i < 3; i++) {
        const struct dish *dish = calls[i].arg;
        printf("  call %d returned %d: %s, after %.0f\n", i, calls[i].result, dish->name,
               dish->ready_at - start);
    }
    return error;
}

int main(void) {
    int error = aw_run_with(&(aw_options){.virtual_clock = true}, breakfast, NULL);
    if (error)
        errx(1, "%s", strerror(-error));
    return 0;
}
