/* The chat room's HTTP: reading a request, and the bytes to send. Nothing here waits.
 *
 *   GET /            the page
 *   GET /events      every message from now on, as server-sent events
 *   POST /messages   says the body to the room
 *   GET /hello       a greeting, for benchmarks */
#ifndef REQUEST_H
#define REQUEST_H

#include <stdbool.h>
#include <stddef.h>

enum { MAX_MESSAGE_SIZE = 4096 };

/* One serves a connection for all its requests. */
struct request {
    /* Once request_parse has returned true. They last until it is called again. */
    enum { REQUEST_OTHER, REQUEST_MESSAGE, REQUEST_EVENTS } kind;
    const char *response; /* a string; for REQUEST_EVENTS, only the headers */
    bool keep_alive;      /* whether another request may follow */
    const char *body;
    size_t body_size;

    size_t parsed; /* private */
    size_t size;   /* of what `data` holds: receive at data + size, and add to it */
    char data[16 * 1024];
};

void request_init(struct request *request);

/* Looks for the next request in `data`. Returns false, with room left there, if it needs more
 * bytes. A request that is malformed or too large is REQUEST_OTHER, and its response says so. */
bool request_parse(struct request *request);

/* The event that carries a REQUEST_MESSAGE, as a string. The caller frees it. */
char *request_event(const struct request *request);

/* Keeps an event stream in use, and is shown to nobody. */
#define HEARTBEAT ":\n\n"

#endif
