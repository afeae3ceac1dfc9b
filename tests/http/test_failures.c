/* Each allocation and registration that libawait makes is failed in turn. The linker sends its
 * calls here; those that libcurl makes inside itself are not touched. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <pthread.h>
#include <sys/epoll.h>

#include "mock.h"
#include "support.h"

static long calls, failing_call = -1;

static bool fails(void) {
    if (calls++ != failing_call)
        return false;
    errno = ENOMEM;
    return true;
}

#define WRAP(type, name, failure, parameters, arguments)                                           \
    type real_##name parameters __asm__("__real_" #name);                                          \
    type wrap_##name parameters __asm__("__wrap_" #name);                                          \
    type wrap_##name parameters {                                                                  \
        return fails() ? (failure) : real_##name arguments;                                        \
    }

WRAP(void *, malloc, NULL, (size_t size), (size))
WRAP(void *, calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, NULL, (void *old, size_t size), (old, size))
WRAP(void *, reallocarray, NULL, (void *old, size_t count, size_t size), (old, count, size))
WRAP(char *, strdup, NULL, (const char *text), (text))
WRAP(CURL *, curl_easy_init, NULL, (void), ())
WRAP(CURLM *, curl_multi_init, NULL, (void), ())
WRAP(int, pthread_create, ENOMEM,
     (pthread_t * thread, const pthread_attr_t *attributes, void *(*fn)(void *), void *arg),
     (thread, attributes, fn, arg))

int real_epoll_ctl(int epoll, int operation, int fd,
                   struct epoll_event *event) __asm__("__real_epoll_ctl");
int wrap_epoll_ctl(int epoll, int operation, int fd,
                   struct epoll_event *event) __asm__("__wrap_epoll_ctl");

int wrap_epoll_ctl(int epoll, int operation, int fd, struct epoll_event *event) {
    return operation != EPOLL_CTL_DEL && fails() ? -1 : real_epoll_ctl(epoll, operation, fd, event);
}

static int fetch_redirected(void *url) {
    const char *headers[] = {"X-One: 1", NULL};
    aw_http *own;
    int error = aw_http_open(NULL, &own);
    if (error)
        return error;
    aw_response mine;
    error = aw_http_send(own, &(aw_request){.url = url, .headers = headers}, &mine);
    cr_assert(error || (mine.size == 50000 && is_pattern(mine.body, mine.size)));
    aw_response_free(&mine);
    if (error) {
        cr_assert_eq(aw_http_get(own, url, &mine), 0, "the client must outlive a failure");
        aw_response_free(&mine);
    }
    aw_http_close(own);
    return error;
}

static int do_nothing(void *unused) {
    (void)unused;
    return 0;
}

static int look_up(void *unused) {
    (void)unused;
    aw_workers *workers;
    aw_address address;
    int error = aw_workers_open(3, 0, &workers);
    if (!error)
        error = aw_work(workers, do_nothing, NULL);
    if (!error)
        error = aw_lookup(NULL, "127.1", 80, &address); /* a number, but one for getaddrinfo */
    aw_workers_close(workers);
    return error;
}

static void fail_each_call(aw_fn *fn, void *arg) {
    size_t descriptors = folder_count("/proc/self/fd");
    int failures = 0;
    bool reached = true;
    for (long victim = 0; reached; victim++) {
        calls = 0;
        failing_call = victim;
        int error = aw_run(fn, arg);
        failing_call = -1;
        reached = calls > victim;
        cr_assert(error == 0 || (reached && error == -ENOMEM), "call %ld gave %d", victim, error);
        WAIT_UNTIL(folder_count("/proc/self/fd") == descriptors); /* a thread closes its own */
        failures += error != 0;
    }
    cr_assert_gt(failures, 5);
}

Test(failures, each_in_a_request_comes_back_as_an_error, .timeout = 60,
     .init = cr_redirect_stderr) {
    const char *url = practice_start(NULL).url;
    fail_each_call(fetch_redirected, textf("%s/redirect?to=/bytes/50000%%3Fgzip=whole", url));
}

Test(failures, each_in_a_worker_pool_comes_back_as_an_error, .timeout = 60,
     .init = cr_redirect_stderr) {
    fail_each_call(look_up, NULL);
}

static int drop(void *arg, const void *data, size_t size) {
    (void)arg, (void)data, (void)size;
    return 0;
}

static int wait_in_vain(void *url) {
    aw_response mine;
    int error = aw_http_get(client, url, &mine);
    aw_response_free(&mine);
    return error == -ECANCELED ? 0 : -EIO;
}

HTTP_TEST(costs,
          a_request_on_a_warm_connection_allocates_its_url_and_headers_and_registers_nothing) {
    const char *headers[] = {"X-One: 1", NULL};
    struct test_server server = practice_start(NULL);
    aw_request request = {.url = textf("%s/bytes/2", server.url), .headers = headers, .sink = drop};
    /* A newer libcurl has a descriptor of its own watched whenever it goes from idle to busy. */
    aw_group group;
    aw_group_open(&group);
    aw_spawn(&group, wait_in_vain, textf("%s/bytes/1?fault=hang", server.url));
    WAIT_UNTIL(aw_sleep(0.001) == 0 && practice_stats(server).in_flight == 1);
    for (int i = 0; i < 3; i++)
        expect_error(send_request(request), 0);
    long before = calls;
    for (int i = 0; i < 100; i++)
        expect_error(send_request(request), 0);
    cr_assert_eq(calls, before + 200, "%ld", calls - before);
    aw_group_cancel(&group);
    cr_assert_eq(aw_group_close(&group), 0);
}
