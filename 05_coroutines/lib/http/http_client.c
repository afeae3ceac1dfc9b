/* The client: opening and closing it. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "aw_group.h"
#include "http_exchange.h"

typedef struct {
    aw_callback *fn;
    void *arg;
    aw_link waiter;
} loop_call;

static void run_call(void *arg) {
    loop_call *call = arg;
    call->fn(call->arg);
    aw_wake_all(&call->waiter, 0);
}

/* Calls fn(arg) on the loop's stack: OpenSSL makes no promise to fit a task's. */
static int call_on_loop(aw_callback *fn, void *arg) {
    loop_call call = {.fn = fn, .arg = arg};
    aw_list_init(&call.waiter);
    aw_timer timer = {0};
    aw_scope shield;
    aw_shield_begin(&shield);
    int error = aw_timer_start(aw_current_loop(), &timer, 0, run_call, &call);
    return aw_shield_end(&shield, error ? error : aw_park(&call.waiter, "libcurl", NULL));
}

static CURLcode curl_started;

static void start_curl(void) {
    curl_started = curl_global_init(CURL_GLOBAL_DEFAULT);
}

/* libcurl is never shut down: the thread of a cancelled DNS lookup may outlive every client. */
static void start_curl_once(void *unused) {
    (void)unused;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_curl);
}

static void destroy(void *arg) {
    aw_http *client = arg;
    aw_curl_destroy(client->driver);
    aw_exchanges_destroy(client);
    aw_cookies_free(&client->cookies);
    aw_netrc_free(&client->netrc);
    free((char *)client->options.cacert);
    free((char *)client->options.user_agent);
    free(client);
}

static bool environment_names_proxy(void) {
    return getenv("http_proxy") || getenv("https_proxy") || getenv("HTTPS_PROXY") ||
           getenv("all_proxy") || getenv("ALL_PROXY");
}

int aw_http_open(const aw_http_options *options, aw_http **client) {
    *client = NULL;
    aw_http_options given = options ? *options : (aw_http_options){0};
    const char *agent = given.user_agent ? given.user_agent : "libawait/" AWAIT_VERSION;
    if (!(given.timeout >= 0 && given.stall_timeout >= 0 && given.min_speed >= 0) ||
        strpbrk(agent, "\r\n"))
        return -EINVAL;
    if (given.cacert && access(given.cacert, R_OK) != 0)
        return -errno;
    if (call_on_loop(start_curl_once, NULL) || curl_started)
        return -ENOMEM;

    aw_http *made = calloc(1, sizeof *made);
    if (!made)
        return -ENOMEM;
    made->loop = aw_current_loop();
    made->proxies = environment_names_proxy();
    made->options = given;
    made->options.max_redirects = given.max_redirects ? given.max_redirects : 10;
    made->options.cacert = given.cacert ? strdup(given.cacert) : NULL;
    made->options.user_agent = strdup(agent);
    aw_list_init(&made->cookies.jars);
    made->cookies.enabled = !given.no_cookies;
    bool ready = (made->options.cacert || !given.cacert) && made->options.user_agent &&
                 (given.no_netrc || !aw_netrc_read(&made->netrc));
    int error = ready ? aw_curl_create(made->loop, given.connections, &made->driver) : -ENOMEM;
    if (error)
        destroy(made);
    else
        *client = made;
    return error;
}

void aw_http_close(aw_http *client) {
    if (!client)
        return;
    if (client->busy > 0) {
        fputs("libawait: aw_http_close with a request or stream under way; end it first\n", stderr);
        abort();
    }
    if (call_on_loop(destroy, client))
        destroy(client); /* no memory for a timer, so this stack will have to do */
}
