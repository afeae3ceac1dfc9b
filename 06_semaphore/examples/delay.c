/* Two ways to ask for a second between requests, of which one works. The clock is virtual. */
#include <await.h>

static double start;

static int pretend_request(void) {
    printf(" %.1f", aw_now() - start);
    return aw_sleep(0.2);
}

static int sleep_first(void *unused, size_t index) {
    (void)unused, (void)index;
    int error = aw_sleep(1);
    return error ? error : pretend_request();
}

static int wait_for_throttle(void *throttle, size_t index) {
    (void)index;
    int error = aw_throttle_wait(throttle);
    return error ? error : pretend_request();
}

static int show(const char *heading, aw_item_fn *fn, void *arg) {
    printf("%-22s starts at", heading);
    start = aw_now();
    int error = aw_map(3, 6, fn, arg);
    putchar('\n');
    return error;
}

static int compare(void *unused) {
    (void)unused;
    aw_throttle throttle;
    aw_throttle_init(&throttle, 1);
    int error = show("a sleep in each task:", sleep_first, NULL);
    return error ? error : show("one shared throttle:", wait_for_throttle, &throttle);
}

int main(void) {
    return aw_run_with(&(aw_options){.virtual_clock = true}, compare, NULL) != 0;
}
