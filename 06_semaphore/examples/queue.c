/* A bounded queue holds a fast producer to the pace of a slow consumer. The clock is virtual. */
#include <await.h>

static double start;

static int produce(void *queue) {
    static char *const items[] = {"a", "b", "c", "d", "e"};
    int error = 0;
    for (int i = 0; i < 5 && !error; i++)
        if (!(error = aw_queue_put(queue, items[i])))
            printf("t=%.0f  put %s\n", aw_now() - start, items[i]);
    aw_queue_close(queue);
    return error;
}

static int consume(void *queue) {
    void *item;
    int error;
    while (!(error = aw_queue_get(queue, &item))) {
        printf("t=%.0f          got %s\n", aw_now() - start, (char *)item);
        aw_sleep(1); /* if this is cancelled, so is the next get */
    }
    return error == -EPIPE ? 0 : error;
}

static int connect_them(void *unused) {
    (void)unused;
    start = aw_now();
    void *slots[2];
    aw_queue queue;
    aw_queue_init(&queue, slots, 2);
    aw_call calls[] = {{.fn = produce, .arg = &queue}, {.fn = consume, .arg = &queue}};
    return aw_gather(calls, 2);
}

int main(void) {
    return aw_run_with(&(aw_options){.virtual_clock = true}, connect_them, NULL) != 0;
}
