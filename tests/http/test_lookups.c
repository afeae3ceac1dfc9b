/* libcurl's DNS lookups. This getaddrinfo stands in for the C library's throughout the suite. It
 * passes on only numbers, so that no name server is asked. */
#include <dlfcn.h>
#include <netdb.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "mock.h"
#include "support.h"

typedef int lookup_fn(const char *, const char *, const struct addrinfo *, struct addrinfo **);

static atomic_bool let_go;
static atomic_int stuck;

int fake_getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                     struct addrinfo **answers) __asm__("getaddrinfo");

int fake_getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                     struct addrinfo **answers) {
    struct addrinfo numeric = hints ? *hints : (struct addrinfo){0};
    numeric.ai_flags |= AI_NUMERICHOST;
    if (!name || !strstr(name, ".invalid"))
        return ((lookup_fn *)dlsym(RTLD_NEXT, "getaddrinfo"))(name, service, &numeric, answers);
    if (strncmp(name, "stuck", 5) == 0)
        for (stuck++; !let_go;)
            usleep(10000);
    return EAI_NONAME;
}

static void use_the_fake_resolver(void) {
    const curl_version_info_data *curl = curl_version_info(CURLVERSION_NOW);
    if (curl->ares || curl->version_num < 0x075700)
        SKIP("this libcurl resolves through c-ares, or cannot abandon a DNS lookup");
    cr_assert_eq(dlsym(RTLD_DEFAULT, "getaddrinfo"), (void *)fake_getaddrinfo);
    clearenv();
    reopen((aw_http_options){0});
}

HTTP_TEST(lookups, a_name_that_does_not_resolve_is_named) {
    use_the_fake_resolver();
    expect_error(get("http://missing.invalid/"), -ENXIO);
    cr_assert(strstr(response.cause, "missing.invalid"), "%s", response.cause);
}

static int preload(void *entries, void *easy) {
    return curl_easy_setopt(easy, CURLOPT_RESOLVE, entries) ? -EINVAL : 0;
}

/* An entry with a + is cached as if it had been looked up. One without is there for good. */
HTTP_TEST(lookups, a_long_list_of_hosts_does_not_pile_up_in_the_cache) {
    use_the_fake_resolver();
    mock *server = SERVE({.data = OK_REPLY, .close = true});
    long port = strtol(strrchr(server->url, ':') + 1, NULL, 10);
    struct curl_slist fixed = {textf("fixed.invalid:%ld:127.0.0.1", port), NULL};
    struct curl_slist cached = {textf("+cached.invalid:%ld:127.0.0.1", port), &fixed};
    reopen((aw_http_options){.connections = 8, .configure = preload, .configure_arg = &cached});
    expect_error(get(url_at("cached.invalid", server)), 0);
    for (int i = 0; i < 300; i++)
        expect_error(get(textf("http://h%d.invalid/", i)), -ENXIO);
    expect_error(get(server->url), 0);
    expect_error(get(url_at("cached.invalid", server)), -ENXIO);
    expect_error(get(url_at("fixed.invalid", server)), 0);
}

static int get_stuck(void *unused) {
    (void)unused;
    return get("http://stuck.invalid/");
}

HTTP_TEST(lookups, one_that_is_stuck_holds_up_neither_cancelling_nor_closing) {
    use_the_fake_resolver();
    aw_group group;
    aw_task task;
    aw_group_open(&group);
    aw_start(&group, &task, get_stuck, NULL);
    while (!stuck)
        aw_sleep(0.001);
    aw_cancel(&task);
    expect_error(aw_join(&task), -ECANCELED);
    aw_group_close(&group);
    expect_error(get(SERVE({.data = OK_REPLY})->url), 0);
    reopen((aw_http_options){0});
    let_go = true;
}

static int get_in_vain(void *url) {
    aw_response mine;
    aw_http_get(client, url, &mine);
    aw_response_free(&mine);
    return 0;
}

HTTP_TEST(lookups, many_that_are_stuck_hold_up_no_other) {
    use_the_fake_resolver();
    aw_group group;
    aw_group_open(&group);
    for (int i = 0; i < 30; i++)
        aw_spawn(&group, get_in_vain, textf("http://stuck%d.invalid/", i));
    while (stuck < 10)
        aw_sleep(0.001);
    expect_error(send_request((aw_request){.url = "http://missing.invalid/", .timeout = 20}),
                 -ENXIO);
    let_go = true;
    aw_group_close(&group);
}
