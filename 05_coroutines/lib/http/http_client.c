/* The client: its options, its driver, and a pool of easy handles that are set up once. */
#include <math.h>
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
    loop_call *job = arg;
    job->fn(job->arg);
    aw_wake_all(&job->waiter, 0);
}

static int await_call(void *arg) {
    loop_call *job = arg;
    aw_timer timer = {0};
    aw_list_init(&job->waiter);
    int error = aw_timer_start(aw_current_loop(), &timer, 0, run_call, job);
    return error ? error : aw_park(&job->waiter, "libcurl", NULL);
}

/* Calls fn(arg) on the loop's stack: OpenSSL makes no promise to fit a task's. */
static int call_on_loop(aw_callback *fn, void *arg) {
    return aw_shield(await_call, &(loop_call){.fn = fn, .arg = arg});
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

static void destroy_exchange(aw_exchange *exchange) {
    curl_easy_cleanup(exchange->transfer.easy);
    free(exchange->headers);
    free(exchange->range.data);
    free(exchange->head.data);
    free(exchange);
}

static void destroy(void *arg) {
    aw_http *client = arg;
    aw_curl_destroy(client->driver);
    for (aw_link *link = client->idle.next; link != &client->idle;) {
        aw_exchange *exchange = aw_container(link, aw_exchange, link);
        link = link->next;
        destroy_exchange(exchange);
    }
    aw_timer_stop(client->loop, &client->cookie_timer);
    curl_share_cleanup(client->share);
    free((char *)client->options.cacert);
    free((char *)client->options.user_agent);
    free(client->ca_folder);
    free(client->netrc);
    free(client->netrc_hosts);
    free(client);
}

static bool environment_names_proxy(void) {
    return getenv("http_proxy") || getenv("https_proxy") || getenv("HTTPS_PROXY") ||
           getenv("all_proxy") || getenv("ALL_PROXY");
}

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && value[0] ? value : NULL;
}

/* The variables are read as the curl command reads them. */
static int find_certificates(aw_http *client, const char *cacert) {
    const char *file = cacert ? cacert : variable("CURL_CA_BUNDLE");
    const char *folder = file ? NULL : variable("SSL_CERT_DIR");
    file = file ? file : variable("SSL_CERT_FILE");
    if ((file && !(client->options.cacert = strdup(file))) ||
        (folder && !(client->ca_folder = strdup(folder))))
        return -ENOMEM;
    return 0;
}

static int share_between_handles(aw_http *client) {
    if (!(client->share = curl_share_init()))
        return -ENOMEM;
    curl_share_setopt(client->share, CURLSHOPT_SHARE, CURL_LOCK_DATA_SSL_SESSION);
    if (!client->options.no_cookies)
        curl_share_setopt(client->share, CURLSHOPT_SHARE, CURL_LOCK_DATA_COOKIE);
    return 0;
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
    aw_list_init(&made->idle);
    made->options = given;
    made->options.max_redirects = given.max_redirects ? given.max_redirects : 10;
    made->options.cacert = NULL;
    made->options.user_agent = strdup(agent);
    bool ready = made->options.user_agent && !find_certificates(made, given.cacert) &&
                 !share_between_handles(made) && (given.no_netrc || !aw_netrc_open(made));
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
    if (client->requests > 0) {
        fputs("libawait: aw_http_close with a request or stream under way; end it first\n", stderr);
        abort();
    }
    if (call_on_loop(destroy, client))
        destroy(client); /* no memory for a timer, so this stack will have to do */
}

/* libcurl parses the CA certificates once for each multi handle, but only if they are in a file and
 * no folder is named beside it. Debian names both, with the same contents. */
static CURLcode choose_certificates(CURL *easy, const aw_http *client) {
    const char *cacert = client->options.cacert;
    char *bundle = NULL;
#if LIBCURL_VERSION_NUM >= 0x075400
    curl_easy_getinfo(easy, CURLINFO_CAINFO, &bundle);
#endif
    if (cacert || client->ca_folder || (bundle && access(bundle, R_OK) == 0))
        curl_easy_setopt(easy, CURLOPT_CAPATH, client->ca_folder);
    return cacert ? curl_easy_setopt(easy, CURLOPT_CAINFO, cacert) : CURLE_OK;
}

static int set_up(aw_exchange *exchange) {
    const aw_http *client = exchange->client;
    const aw_http_options *options = &client->options;
    CURL *easy = exchange->transfer.easy;
    if (!easy || choose_certificates(easy, client) ||
        curl_easy_setopt(easy, CURLOPT_SHARE, client->share) ||
        curl_easy_setopt(easy, CURLOPT_USERAGENT, options->user_agent) ||
        curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "gzip") ||
        curl_easy_setopt(easy, CURLOPT_NETRC_FILE, client->netrc) ||
        curl_easy_setopt(easy, CURLOPT_PROXY, client->proxies ? NULL : ""))
        return -ENOMEM;
    if (!client->proxies && !options->configure) /* or each request would parse all of no_proxy */
        curl_easy_setopt(easy, CURLOPT_NOPROXY, "");
    if (!options->no_cookies)
        curl_easy_setopt(easy, CURLOPT_COOKIEFILE, ""); /* turns cookies on, and reads no file */
    aw_reply_attach(exchange);
    return options->configure ? options->configure(options->configure_arg, easy) : 0;
}

static int add_exchange(aw_http *client) {
    aw_exchange *exchange = calloc(1, sizeof *exchange);
    if (!exchange)
        return -ENOMEM;
    exchange->client = client;
    exchange->transfer.easy = curl_easy_init();
    aw_list_init(&exchange->waiter);
    int error = set_up(exchange);
    if (error)
        destroy_exchange(exchange);
    else
        aw_list_append(&client->idle, &exchange->link);
    return error;
}

int aw_exchange_acquire(aw_http *client, aw_exchange **exchange) {
    int error = aw_list_empty(&client->idle) ? add_exchange(client) : 0;
    if (error)
        return error;
    *exchange = aw_container(client->idle.previous, aw_exchange, link);
    aw_list_remove(&(*exchange)->link);
    client->requests++;
    return 0;
}

/* Older libcurls count resends for the life of a handle, and refuse the sixth. */
void aw_exchange_release(aw_exchange *exchange) {
    exchange->client->requests--;
    if (exchange->resent)
        destroy_exchange(exchange);
    else
        aw_list_append(&exchange->client->idle, &exchange->link);
}
