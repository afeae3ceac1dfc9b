/* Callbacks go both ways. libcurl tells us which sockets to watch and when to wake it, and the loop
 * tells us when one of those has happened. A task only adds its transfer, parks, and removes it. */
#include <math.h>
#include <stdint.h>

#include "aw_multi.h"

static CURLM *multi;
static aw_timer timer; /* libcurl wants only one, for the nearest of all its deadlines */

/* In the frame of the task that waits for it. */
struct transfer {
    aw_link waiters;
    CURLcode *code;
};

/* ---- From the loop to libcurl ---- */

static void act(curl_socket_t fd, int events) {
    int running, unread;
    curl_multi_socket_action(multi, fd, events, &running);
    for (CURLMsg *done; (done = curl_multi_info_read(multi, &unread));) {
        struct transfer *transfer;
        curl_easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, &transfer);
        *transfer->code = done->data.result;
        aw_wake_all(&transfer->waiters, 0); /* there are none if it has just been cancelled */
    }
}

static void on_ready(void *fd, unsigned events) {
    act((curl_socket_t)(intptr_t)fd,
        (events & AW_READ ? CURL_CSELECT_IN : 0) | (events & AW_WRITE ? CURL_CSELECT_OUT : 0));
}

static void on_timeout(void *unused) {
    (void)unused;
    act(CURL_SOCKET_TIMEOUT, 0);
}

/* ---- From libcurl to the loop. These run inside its calls, and must not call it back. ---- */

static int watch_socket(CURL *easy, curl_socket_t fd, int wanted, void *arg, void *socket_arg) {
    (void)easy, (void)arg, (void)socket_arg;
    unsigned events =
        (wanted & CURL_POLL_IN ? AW_READ : 0) | (wanted & CURL_POLL_OUT ? AW_WRITE : 0);
    if (events)
        return aw_watch(aw_current_loop(), fd, events, on_ready, (void *)(intptr_t)fd) ? -1 : 0;
    aw_unwatch(aw_current_loop(), fd);
    return 0;
}

static int set_timer(CURLM *unused, long milliseconds, void *arg) {
    (void)unused, (void)arg;
    double seconds = milliseconds < 0 ? INFINITY : (double)milliseconds / 1e3;
    return aw_timer_start(aw_current_loop(), &timer, seconds, on_timeout, NULL) ? -1 : 0;
}

/* ---- For tasks ---- */

int aw_multi_open(void) {
    multi = curl_multi_init();
    if (!multi)
        return -ENOMEM;
    curl_multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(multi, CURLMOPT_TIMERFUNCTION, set_timer);
    return 0;
}

void aw_multi_close(void) {
    curl_multi_cleanup(multi); /* first, since it may call set_timer */
    aw_timer_stop(aw_current_loop(), &timer);
}

int aw_multi_perform(CURL *easy, CURLcode *code) {
    struct transfer transfer = {.code = code};
    aw_list_init(&transfer.waiters);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, &transfer);
    if (curl_multi_add_handle(multi, easy) !=
        CURLM_OK) /* it sets the timer, and the rest follows */
        return -EIO;
    int error = aw_park(&transfer.waiters, "a transfer", NULL);
    curl_multi_remove_handle(multi, easy); /* which also stops one that has not ended */
    return error;
}
