/* The pool of connections, and cancellation. */
#include <stdlib.h>
#include <sys/resource.h>

#include "mock.h"
#include "support.h"

static int get_any(void *url, size_t index) {
    (void)index;
    aw_response mine;
    int error = aw_http_get(client, url, &mine);
    aw_response_free(&mine);
    return error;
}

static int get_ok(void *url, size_t index) {
    (void)index;
    aw_response mine;
    int error = aw_http_get(client, url, &mine);
    cr_assert(error || strcmp(mine.body, "ok") == 0);
    aw_response_free(&mine);
    return error;
}

HTTP_TEST(connections, they_are_reused_across_shards) {
    NEED_DESCRIPTORS(400);
    mock *server = SERVE({.data = OK_REPLY});
    server->hold_until = 150;
    cr_assert_eq(aw_map(150, 1500, get_ok, server->url), 0);
    cr_assert_eq(server->connections, 150);
}

static int get_in_turn(void *servers, size_t index) {
    return get_ok(((mock **)servers)[index % 20]->url, index);
}

static void serve_twenty(mock **servers) {
    for (size_t i = 0; i < 20; i++)
        servers[i] = SERVE({.data = OK_REPLY});
}

HTTP_TEST(connections, each_host_finds_its_own_again) {
    mock *servers[20];
    serve_twenty(servers);
    for (size_t i = 0; i < 20; i++)
        servers[i]->hold_until = 5;
    for (size_t round = 0; round < 5; round++)
        cr_assert_eq(aw_map(100, round % 2 ? 47 : 100, get_in_turn, servers), 0);
    for (size_t i = 0; i < 20; i++)
        cr_assert_eq(servers[i]->connections, 5);
}

HTTP_TEST(connections, idle_ones_stay_within_the_budget) {
    mock *servers[20];
    serve_twenty(servers);
    reopen((aw_http_options){.connections = 4});
    cr_assert_eq(aw_map(1, 20, get_in_turn, servers), 0);
    for (size_t open = 0; open != 4; aw_sleep(0.001)) {
        open = 0;
        for (size_t i = 0; i < 20; i++)
            open += servers[i]->open_connections;
    }

    mock *busy = SERVE({.data = OK_REPLY});
    busy->hold_until = 100;
    cr_assert_eq(aw_map(100, 100, get_ok, busy->url), 0);
    while (busy->open_connections > 4)
        aw_sleep(0.001);
    expect_error(get(busy->url), 0);
}

static int get_from_a_new_host(void *server, size_t index) {
    return get_ok((char *)url_at(textf("h%zu.invalid", index), server), index);
}

HTTP_TEST(connections, a_long_list_of_hosts_stays_within_the_budget) {
    mock *server = SERVE({.data = OK_REPLY});
    reopen((aw_http_options){.connections = 8, .configure = connect_to_loopback});
    cr_assert_eq(aw_map(5, 2100, get_from_a_new_host, server), 0);
    cr_assert_eq(server->request_count, 2100);
    while (server->open_connections > 8)
        aw_sleep(0.001);
}

HTTP_TEST(connections, one_that_closes_while_idle_or_as_a_request_arrives_is_replaced) {
    mock *server = SERVE({.data = OK_REPLY}, {.data = OK_REPLY, .close = true}, {.data = OK_REPLY},
                         {.data = "", .close = true}, {.data = OK_REPLY});
    expect_error(get(server->url), 0);
    expect_error(get(server->url), 0);
    wait_for_count(&server->open_connections, 0);
    expect_error(get(server->url), 0);
    expect_error(get(server->url), 0);
    cr_assert(server->connections == 3 && server->request_count == 5);
}

HTTP_TEST(connections, any_number_of_stale_ones_is_replaced) {
    const char *site = practice_start(NULL).url;
    for (size_t at_once = 1; at_once <= 10; at_once += 9) {
        cr_assert_eq(aw_map(at_once, at_once, get_any, textf("%s/bytes/1?delay=50", site)), 0);
        for (int i = 0; i < 20; i++)
            expect_error(get(textf("%s/bytes/1?fault=stale", site)), 0);
    }
}

HTTP_TEST(connections, a_post_reuses_one_but_is_never_sent_twice) {
    mock *server = SERVE({.data = OK_REPLY}, {.data = "", .close = true}, {.data = OK_REPLY},
                         {.data = "", .close = true}, {.data = OK_REPLY});
    aw_request payment = {.url = server->url, .body = "pay", .body_size = 3};
    expect_error(send_request(payment), 0);
    expect_error(send_request(payment), -ECONNRESET);
    cr_assert_eq(server->request_count, 2);

    expect_error(send_request(payment), 0);
    payment.method = "PUT";
    expect_error(send_request(payment), 0);
    cr_assert_eq(server->request_count, 5);
}

HTTP_TEST(connections, the_response_after_a_refused_expectation_is_the_one_that_counts) {
    mock *server = SERVE({.data = EMPTY_REPLY(417, "")}, {.data = OK_REPLY});
    /* The mock overlooks a length in lower case, and so answers before the body comes. */
    const char *headers[] = {"Expect: 100-continue", "content-length: 3", NULL};
    aw_request request = {.url = server->url, .headers = headers, .body = "pay", .body_size = 3};
    expect_error(send_request(request), 0);
    cr_assert_str_eq(response.body, "ok");
}

HTTP_TEST(connections, a_failure_to_connect_gives_the_systems_reason) {
    mock *server = SERVE({.data = OK_REPLY, .close = true});
    expect_error(get(server->url), 0);
    shutdown(server->listener, SHUT_RDWR); /* keeps the port, and stops listening */
    expect_error(get(server->url), -ECONNREFUSED);

    struct rlimit before;
    getrlimit(RLIMIT_NOFILE, &before);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, before.rlim_max});
    int error = get(server->url);
    setrlimit(RLIMIT_NOFILE, &before);
    expect_error(error, -EMFILE);
}

static int get_once(void *url) {
    return get_ok(url, 0);
}

HTTP_TEST(cancellation, at_any_turn_it_leaves_the_client_whole) {
    mock *servers[] = {SERVE({.data = OK_REPLY}), SERVE({.data = OK_REPLY, .close = true}),
                       SERVE({.data = "HTTP/1.1 200 OK\r\n\r\nendless"}),
                       SERVE({.data = EMPTY_REPLY(302, "Location: /\r\n")})};
    reopen((aw_http_options){.connections = 6, .max_redirects = 1000000});
    unsigned seed = 3;
    for (int round = 0; round < 100; round++) {
        aw_group group;
        aw_task tasks[8];
        aw_group_open(&group);
        for (size_t i = 0; i < 8; i++)
            aw_start(&group, &tasks[i], get_once, servers[i % 4]->url);
        for (size_t i = 0, first = rand_r(&seed); i < 8; i++) {
            for (int turns = rand_r(&seed) % (1 + round % 4); turns > 0; turns--)
                aw_sleep(1e-9); /* one turn of the loop */
            aw_cancel(&tasks[(first + i) % 8]);
        }
        for (size_t i = 0; i < 8; i++) {
            int result = aw_join(&tasks[i]);
            cr_assert(result == -ECANCELED || (result == 0 && i % 4 < 2), "%d", result);
        }
        aw_group_close(&group);
        cr_assert_eq(get_once(servers[0]->url), 0);
    }
    cr_assert_gt(servers[2]->request_count, 0);
    wait_for_count(&servers[2]->open_connections, 0);
    reopen((aw_http_options){0});
    for (size_t i = 0; i < 4; i++)
        wait_for_count(&servers[i]->open_connections, 0);
}
