/* hiredis on a socket that libawait has used, and that hiredis then closes. */
#include <criterion/criterion.h>
#include <hiredis/hiredis.h>
#include <string.h>

#include "await.h"
#include "support.h"

static int start_redis(void) {
    int port, reserved = loopback_bind(&port);
    setsockopt(reserved, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    const char *start =
        textf("exec -a redis-server redis-check-rdb --bind 127.0.0.1 --port %d --save ''", port);
    process_expect(
        process_start((struct launch){.argv = ARGS("bash", "-c", start), .folder = temp_folder()}),
        "Ready to accept");
    return port;
}

static void echo_through_hiredis(redisContext *redis, const char *text) {
    cr_assert_eq(redisAppendCommand(redis, "ECHO %s", text), REDIS_OK);
    void *reply = NULL;
    for (int sent = 0; !reply;) {
        cr_assert_eq(aw_wait_ready(redis->fd, AW_READ | (sent ? 0 : AW_WRITE)), 0);
        cr_assert_eq(redisBufferWrite(redis, &sent), REDIS_OK);
        cr_assert_eq(redisBufferRead(redis), REDIS_OK);
        cr_assert_eq(redisGetReply(redis, &reply), REDIS_OK);
    }
    cr_assert(strcmp(((redisReply *)reply)->str, text) == 0);
    freeReplyObject(reply);
}

static void ping_through_libawait(int fd) {
    char buffer[16], *line;
    aw_lines lines = {.fd = fd, .buffer = buffer, .capacity = sizeof buffer};
    cr_assert_eq(aw_send(fd, "PING\r\n", 6, NULL), 0);
    cr_assert_eq(aw_read_line(&lines, &line, NULL), 0);
    cr_assert_str_eq(line, "+PONG");
}

static redisContext *connect_through_libawait(int port) {
    int fd;
    cr_assert_eq(aw_connect_host("127.0.0.1", (unsigned)port, &fd), 0);
    redisContext *redis = redisConnectFd(fd);
    redis->flags &= ~REDIS_BLOCK;
    return redis;
}

static int take_turns(void *port) {
    struct rng rng = {1};
    for (int round = 0; round < 100; round++) {
        redisContext *redis = rng_below(&rng, 2) ? connect_through_libawait(*(int *)port)
                                                 : redisConnectNonBlock("127.0.0.1", *(int *)port);
        for (int i = 0; i < 4; i++)
            if (rng_below(&rng, 3))
                ping_through_libawait(redis->fd);
            else
                echo_through_hiredis(redis, textf("%*d", rng_below(&rng, 40) ? 1 : 8 << 20, i));
        redisFree(redis);
    }
    return 0;
}

Test(hiredis, takes_turns_with_libawait_on_sockets_that_either_opens, .timeout = 60) {
    cr_assert_eq(aw_run(take_turns, &(int){start_redis()}), 0);
}
