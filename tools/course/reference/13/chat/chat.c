/* A chat room. A message goes from its sender's task into the inbox, from there through the room's
 * task into every member's outbox, and from each of those through that member's task to a browser.
 * A message is a string from malloc, and belongs to whichever task or queue has it. */
#include <stdlib.h>
#include <string.h>

#include "aw_accept.h"
#include "aw_queue.h"
#include "await.h"
#include "bytes.h"
#include "interrupt.h"
#include "request.h"
#include "server.h"

enum { OUTBOX_SIZE = 64 };

struct client {
    int fd;
    aw_link link; /* in `members`, while it streams events */
    aw_queue outbox;
    void *event; /* the latest from the outbox */
    struct request request;
};

static struct server server;
static aw_semaphore permits;
static aw_queue inbox;
static aw_link members;

/* ---- The room ---- */

/* Never waits, or one slow member would hold up the rest. */
static void deliver(struct client *member, const char *event) {
    char *copy = checked(strdup(event));
    if (aw_queue_try_put(&member->outbox, copy) != 0) {
        free(copy);
        shutdown(member->fd, SHUT_RDWR); /* its task's send fails, and that task cleans up */
    }
}

static int run_room(void *unused) {
    (void)unused;
    for (void *event; aw_queue_get(&inbox, &event) == 0;) {
        for (aw_link *link = members.next; link != &members; link = link->next)
            deliver(aw_container(link, struct client, link), event);
        free(event);
        aw_yield(); /* so that an outbox fills only if its socket has */
    }
    return 0;
}

/* ---- One client ---- */

static int send_text(struct client *client, const char *text) {
    return aw_send(client->fd, text, strlen(text), NULL);
}

static int take_event(void *arg) {
    struct client *member = arg;
    return aw_queue_get(&member->outbox, &member->event);
}

/* Only a send finds out that the member has left, so a quiet room sends heartbeats. */
static int send_next_event(struct client *member) {
    int error = aw_wait_for(server.timeout, take_event, member);
    if (error)
        return error == -ETIMEDOUT ? send_text(member, HEARTBEAT) : error;
    error = send_text(member, member->event);
    free(member->event);
    return error;
}

static void stream_events(struct client *member) {
    void *slots[OUTBOX_SIZE];
    aw_queue_init(&member->outbox, slots, OUTBOX_SIZE);
    aw_list_append(&members, &member->link); /* before the headers say that it is in */
    int error = send_text(member, member->request.response);
    while (!error)
        error = send_next_event(member);
    aw_list_remove(&member->link);
    for (void *unsent; aw_queue_try_get(&member->outbox, &unsent) == 0;)
        free(unsent);
}

static int read_request(int fd, struct request *request) {
    while (!request_parse(request)) {
        size_t received, room = sizeof request->data - request->size;
        int error = aw_recv(fd, request->data + request->size, room, &received);
        if (error || received == 0)
            return error ? error : -ENODATA;
        request->size += received;
    }
    return 0;
}

static int post(char *event) {
    int error = aw_queue_put(&inbox, event);
    if (error)
        free(event);
    return error;
}

/* Reads a request, and answers it unless it asks for the stream, which no deadline may end. */
static int answer(void *arg) {
    struct client *client = arg;
    struct request *request = &client->request;
    int error = read_request(client->fd, request);
    if (!error && request->kind == REQUEST_MESSAGE)
        error = post(request_event(request));
    if (!error && request->kind != REQUEST_EVENTS)
        error = send_text(client, request->response);
    return error;
}

static void dismiss(struct client *client) {
    aw_close(client->fd);
    free(client);
    aw_semaphore_release(&permits);
}

/* The task succeeds whatever its client does, since a failure would cancel all the others. */
static int talk(void *arg) {
    struct client *client = arg;
    request_init(&client->request);
    int error;
    do
        error = aw_wait_for(server.timeout, answer, client);
    while (!error && client->request.keep_alive);
    if (client->request.kind == REQUEST_EVENTS)
        stream_events(client);
    dismiss(client);
    return 0;
}

/* ---- The server ---- */

static int serve(void *unused) {
    aw_group group;
    aw_group_open(&group);
    aw_spawn(&group, run_room, unused);
    while (aw_semaphore_acquire(&permits) == 0) {
        struct client *client = checked(malloc(sizeof *client));
        if (aw_accept(server.listener, &client->fd) || aw_spawn(&group, talk, client)) {
            dismiss(client);
            aw_sleep(0.1); /* a shortage may pass, but not if we spin */
        }
    }
    return aw_group_close(&group);
}

static int first_task(void *unused) {
    aw_semaphore_init(&permits, server.max_clients);
    aw_queue_init(&inbox, NULL, 0); /* with no slots, there is nothing to drain at the end */
    aw_list_init(&members);
    return aw_until_readable(interrupt_fd(), serve, unused);
}

int main(int argc, char **argv) {
    server_open(&server, argc, argv);
    return server_close(&server, aw_run(first_task, NULL));
}
