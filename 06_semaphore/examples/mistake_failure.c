/* Mistake 4: letting one failure end a batch whose items do not need each other. */
#include "demo.h"

enum { USERS = 10, BROKEN = 6 };

static int fetch(void *url) {
    return demo_fetch(client, *(struct url *)url);
}

static int fetch_users(int (*gather)(aw_call *calls, size_t n)) {
    struct url urls[USERS];
    aw_call calls[USERS];
    for (int i = 0; i < USERS; i++) {
        urls[i] = i == BROKEN ? demo_url("/status/500?delay=100")
                              : demo_url("/api/users/%d?delay=800", i + 1);
        calls[i] = (aw_call){.fn = fetch, .arg = &urls[i]};
    }
    gather(calls, USERS);

    int good = 0, cancelled = 0;
    for (int i = 0; i < USERS; i++) {
        good += calls[i].result == 0;
        cancelled += calls[i].result == -ECANCELED;
    }
    printf("  %d ok, %d failed, %d cancelled\n", good, USERS - good - cancelled, cancelled);
    return 0;
}

static int mistake(void *unused) {
    (void)unused;
    return fetch_users(aw_gather);
}

static int cure(void *unused) {
    (void)unused;
    return fetch_users(aw_gather_all);
}

int main(void) {
    demo_trial("aw_gather", mistake);
    demo_trial("aw_gather_all", cure);
    return 0;
}
