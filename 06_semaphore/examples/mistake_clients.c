/* Mistake 3: a client for each request, which throws away its connection with it. */
#include "demo.h"

enum { REQUESTS = 500, AT_ONCE = 5 };

static int with_own_client(void *unused, size_t index) {
    (void)unused;
    aw_http *own;
    int error = aw_http_open(NULL, &own);
    if (!error)
        error = demo_fetch(own, demo_url("/api/users/%zu?delay=0", index + 1));
    aw_http_close(own);
    return error;
}

static int with_shared_client(void *shared, size_t index) {
    return demo_fetch(shared, demo_url("/api/users/%zu?delay=0", index + 1));
}

static int mistake(void *unused) {
    return aw_map(AT_ONCE, REQUESTS, with_own_client, unused);
}

static int cure(void *unused) {
    (void)unused;
    return aw_map(AT_ONCE, REQUESTS, with_shared_client, client);
}

int main(void) {
    demo_trial("a client for each request", mistake);
    demo_trial("one client for all", cure);
    return 0;
}
