#include "mock.h"

#include <arpa/inet.h>
#include <stdlib.h>

#include "support.h"

aw_http *client;
aw_response response;

static aw_group servers;
static mock mocks[32];
static size_t mock_count;

typedef struct {
    mock *server;
    int fd;
} connection;

static bool is_whole(const char *request, size_t size) {
    const char *end = strstr(request, "\r\n\r\n");
    const char *length = strstr(request, "Content-Length: ");
    return end && request + size >= end + 4 + (length ? strtoul(length + 16, NULL, 10) : 0);
}

static bool read_request(int fd, char *request, size_t capacity) {
    size_t size = 0;
    size_t received;
    do {
        if (aw_recv(fd, request + size, capacity - size - 1, &received) || received == 0)
            return false;
        size += received;
        request[size] = '\0';
    } while (!is_whole(request, size));
    return true;
}

static int converse(void *arg) {
    connection peer = *(connection *)arg;
    mock *server = peer.server;
    free(arg);
    char request[sizeof server->requests[0]];
    while (read_request(peer.fd, request, sizeof request)) {
        size_t index = server->request_count++;
        if (index < MOCK_STEPS)
            memcpy(server->requests[index], request, sizeof request);
        if (server->request_count < server->hold_until)
            aw_park(&server->held, "more requests", NULL);
        else
            aw_wake_all(&server->held, 0);
        const step *reply = server->steps;
        for (; index > 0 && reply[1].data; index--)
            reply++;
        size_t size = reply->size ? reply->size : strlen(reply->data);
        if (aw_send(peer.fd, reply->data, size, NULL) || reply->close)
            break;
    }
    aw_close(peer.fd);
    server->open_connections--;
    return 0;
}

static int listen_for_peers(void *arg) {
    mock *server = arg;
    for (int fd; aw_accept(server->listener, &fd) == 0;) {
        connection *peer = malloc(sizeof *peer);
        *peer = (connection){server, fd};
        server->connections++;
        server->open_connections++;
        aw_spawn(&servers, converse, peer);
    }
    aw_close(server->listener);
    return 0;
}

mock *mock_start(const step *steps) {
    cr_assert_lt(mock_count, sizeof mocks / sizeof *mocks);
    mock *server = &mocks[mock_count++];
    for (size_t i = 0; steps[i].data; i++) {
        cr_assert_lt(i, MOCK_STEPS - 1);
        server->steps[i] = steps[i];
    }
    aw_list_init(&server->held);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    cr_assert_eq(aw_listen((struct sockaddr *)&address, length, &server->listener), 0);
    getsockname(server->listener, (struct sockaddr *)&address, &length);
    snprintf(server->url, sizeof server->url, "http://127.0.0.1:%d/", ntohs(address.sin_port));
    aw_spawn(&servers, listen_for_peers, server);
    return server;
}

void wait_for_count(const size_t *counter, size_t value) {
    while (*counter != value)
        aw_sleep(0.001);
}

void reopen(aw_http_options options) {
    aw_http_close(client);
    cr_assert_eq(aw_http_open(&options, &client), 0);
}

int connect_to_loopback(void *unused, void *easy) {
    (void)unused;
    static struct curl_slist anywhere = {"::127.0.0.1:", NULL};
    curl_easy_setopt(easy, CURLOPT_PROXY, "");
    return curl_easy_setopt(easy, CURLOPT_CONNECT_TO, &anywhere) ? -ENOMEM : 0;
}

const char *url_at(const char *host, const mock *server) {
    return textf("http://%s%s", host, strrchr(server->url, ':'));
}

int send_request(aw_request request) {
    aw_response_free(&response);
    int error = aw_http_send(client, &request, &response);
    cr_assert_eq(response.error, error);
    cr_assert_eq(response.cause[0] != '\0', error != 0);
    return error;
}

int get(const char *url) {
    return send_request((aw_request){.url = url});
}

static int run_body(void *body) {
    cr_assert_eq(aw_http_open(NULL, &client), 0);
    aw_group_open(&servers);
    (*(void (**)(void))body)();
    aw_group_cancel(&servers);
    aw_response_free(&response);
    aw_http_close(client);
    return aw_group_close(&servers);
}

void run_http_test(void (*body)(void), bool virtual_clock) {
    cr_assert_eq(aw_run_with(&(aw_options){.virtual_clock = virtual_clock}, run_body, &body), 0);
}
