/* The first task plays the server, so a transfer that blocks the thread gets no response. */
#include "aw_accept.h"
#include "aw_multi.h"
#include "listener.h"
#include "tasks.h"

#define WIRING                                                                                     \
    "libcurl does nothing until the loop calls curl_multi_socket_action, for its timer or a "      \
    "socket. After each such call, wake the task of every transfer that has ended."

static struct sockaddr_in address;
static int listener;
static aw_group group;

struct transfer {
    CURL *easy;
    CURLcode code;
    aw_task task;
    bool cancels_itself; /* as the last of its body arrives */
};

static size_t on_body(char *data, size_t one, size_t size, void *arg) {
    struct transfer *transfer = arg;
    if (transfer->cancels_itself)
        aw_cancel(&transfer->task);
    return size;
}

static void prepare(struct transfer *transfer) {
    char url[64];
    snprintf(url, sizeof url, "http://127.0.0.1:%d/", ntohs(address.sin_port));
    *transfer = (struct transfer){.easy = curl_easy_init(), .code = CURL_LAST};
    curl_easy_setopt(transfer->easy, CURLOPT_URL, url);
    curl_easy_setopt(transfer->easy, CURLOPT_PROXY, "");
    curl_easy_setopt(transfer->easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(transfer->easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(transfer->easy, CURLOPT_WRITEDATA, transfer);
}

static int perform(void *arg) {
    struct transfer *transfer = arg;
    return aw_multi_perform(transfer->easy, &transfer->code);
}

static void start(struct transfer *transfer) {
    aw_start(&group, &transfer->task, perform, transfer);
}

static void expect_end(struct transfer *transfer, CURLcode code, const char *why) {
    EXPECT(aw_join(&transfer->task), 0, "A transfer that ends gives 0, however it went.");
    EXPECT(transfer->code, code, why);
}

static size_t receive(int fd) {
    static char buffer[64 * 1024];
    size_t received;
    aw_recv(fd, buffer, sizeof buffer, &received);
    return received;
}

/* Returns the next connection, once a request has come on it. */
static int accept_request(void) {
    int fd;
    OK(aw_accept(listener, &fd));
    receive(fd);
    return fd;
}

static void respond(int fd) {
    static const char response[] = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";
    OK(aw_send(fd, response, sizeof response - 1, NULL));
}

static struct transfer first, second;

static void begin(void) {
    curl_global_init(CURL_GLOBAL_DEFAULT);
    listener = listen_on_loopback(&address);
    prepare(&first);
    prepare(&second);
    OK(aw_multi_open());
    open_group(&group);
}

/* `fd` is the server's end of a connection that libcurl has kept, or -1. */
static void end(int fd) {
    OK(aw_group_close(&group));
    curl_easy_cleanup(first.easy);
    curl_easy_cleanup(second.easy);
    aw_multi_close();
    if (fd >= 0)
        EXPECT(receive(fd), 0, "aw_multi_close closes the connections that libcurl has kept.");
    aw_close(fd);
    aw_close(listener);
    EXPECT(aw_loop_pending(aw_current_loop()), false, "aw_multi_close leaves no watch or timer.");
    curl_global_cleanup();
}

REAL_TIME_CHECK(a_transfer_parks_only_its_task, WIRING) {
    begin();
    start(&first);
    int fd = accept_request();
    begin_sleep();
    aw_sleep(0.3);
    expect_slept(
        "Watch only what libcurl asks for. Its timer is in milliseconds, and -1 stops it.");
    EXPECT(first.task.result, -EINPROGRESS, "The server has not answered yet.");
    respond(fd);
    expect_end(&first, CURLE_OK, "The server answered.");
    end(fd);
}

REAL_TIME_CHECK(each_transfer_wakes_its_own_task_with_its_own_code, WIRING) {
    begin();
    start(&first);
    int slow = accept_request();
    start(&second);
    aw_close(accept_request());
    expect_end(&second, CURLE_GOT_NOTHING, "The server hung up on this one.");
    EXPECT(first.task.result, -EINPROGRESS, "It was the other transfer that ended.");
    respond(slow);
    expect_end(&first, CURLE_OK, "The server answered this one.");
    end(slow);
}

REAL_TIME_CHECK(transfers_that_end_together_are_all_collected,
                "One curl_multi_socket_action can end several transfers. Read every message.") {
    begin();
    curl_easy_setopt(first.easy, CURLOPT_URL, "unknown://127.0.0.1/");
    curl_easy_setopt(second.easy, CURLOPT_URL, "unknown://127.0.0.1/");
    start(&first);
    start(&second);
    expect_end(&first, CURLE_UNSUPPORTED_PROTOCOL, "libcurl has no such scheme.");
    expect_end(&second, CURLE_UNSUPPORTED_PROTOCOL, "libcurl has no such scheme.");
    end(-1);
}

REAL_TIME_CHECK(a_handle_and_its_connection_can_be_used_again,
                "Keep one multi handle, and remove each easy handle from it when it has ended.") {
    begin();
    start(&first);
    int fd = accept_request();
    respond(fd);
    expect_end(&first, CURLE_OK, "The server answered.");
    begin_sleep();
    aw_sleep(0.1);
    expect_slept("There is no transfer. A timeout of -1 stops libcurl's timer.");
    start(&first);
    aw_yield();
    EXPECT(first.task.result, -EINPROGRESS, "Remove the handle, or it cannot be added again.");
    EXPECT(receive(fd) > 0, true, "The second request comes on the connection of the first.");
    respond(fd);
    expect_end(&first, CURLE_OK, "The server answered again.");
    end(fd);
}

REAL_TIME_CHECK(libcurl_hears_of_room_to_send, "CURL_POLL_INOUT asks for both directions.") {
    enum { SIZE = 16 << 20 };
    char *body = calloc(SIZE, 1);
    struct curl_slist *headers = curl_slist_append(NULL, "Expect:");
    begin();
    curl_easy_setopt(first.easy, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(first.easy, CURLOPT_POSTFIELDSIZE, (long)SIZE);
    curl_easy_setopt(first.easy, CURLOPT_POSTFIELDS, body);
    start(&first);
    int fd = accept_request();
    for (size_t received = 0; received < SIZE / 2;)
        received += receive(fd);
    aw_cancel(&first.task);
    aw_close(fd);
    end(-1);
    curl_slist_free_all(headers);
    free(body);
}

REAL_TIME_CHECK(libcurl_keeps_its_own_timeouts, "Its timer is in milliseconds.") {
    begin();
    curl_easy_setopt(first.easy, CURLOPT_TIMEOUT_MS, 300L);
    start(&first);
    expect_end(&first, CURLE_OPERATION_TIMEDOUT, "The server never answered.");
    end(-1);
}

REAL_TIME_CHECK(a_cancelled_transfer_stops,
                "When the wait fails, remove the handle. That closes its connection.") {
    begin();
    start(&first);
    int fd = accept_request();
    aw_cancel(&first.task);
    EXPECT(aw_join(&first.task), -ECANCELED, "Its task was cancelled.");
    EXPECT(receive(fd), 0, "libcurl has to hang up.");
    aw_close(fd);
    start(&first);
    fd = accept_request();
    respond(fd);
    expect_end(&first, CURLE_OK, "The handle is the caller's again, and works.");
    aw_group_cancel(&group);
    EXPECT(perform(&second), -ECANCELED, "This task was cancelled before the call.");
    OK(aw_group_close(&group));
    open_group(&group);
    end(fd);
}

REAL_TIME_CHECK(a_transfer_may_end_just_after_its_task_is_cancelled,
                "A cancelled task has left its list of waiters, though it has not run yet.") {
    begin();
    first.cancels_itself = true;
    start(&first);
    int fd = accept_request();
    respond(fd);
    int result = aw_join(&first.task);
    if (result != 0)
        EXPECT(result, -ECANCELED, "It was cancelled as its transfer ended. 0 is right too.");
    end(fd);
}

REAL_TIME_CHECK(a_transfer_that_cannot_start_fails_at_once, "Nothing will ever wake this task.") {
    begin();
    CURLM *other = curl_multi_init();
    curl_multi_add_handle(other, first.easy);
    EXPECT(perform(&first), -EIO, "curl_multi_add_handle refuses this handle.");
    curl_multi_remove_handle(other, first.easy);
    curl_multi_cleanup(other);
    end(-1);
}

static bool out_of_memory;

static void *scarce_calloc(size_t count, size_t size) {
    return out_of_memory ? NULL : calloc(count, size);
}

REAL_TIME_CHECK(open_says_when_there_is_no_memory, "curl_multi_init may return NULL.") {
    curl_global_init_mem(CURL_GLOBAL_DEFAULT, malloc, free, realloc, strdup, scarce_calloc);
    out_of_memory = true;
    EXPECT(aw_multi_open(), -ENOMEM, "curl_multi_init returned NULL.");
    curl_global_cleanup();
}
