#include "request.h"

#include <stdlib.h>
#include <string.h>

#include "bytes.h"
#include "chat_page.h"

#define REFUSAL(status) "HTTP/1.1 " status "\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
#define UNTIL_CLOSE(type)                                                                          \
    "HTTP/1.1 200 OK\r\nConnection: close\r\nCache-Control: no-store\r\nContent-Type: " type       \
    "\r\n\r\n"

static const struct route {
    const char *method, *path;
    int kind;
    bool keep_alive;
    const char *response;
} routes[] = {
    {"GET", "/hello", REQUEST_OTHER, true,
     "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: 13\r\n\r\nHello, world\n"},
    {"POST", "/messages", REQUEST_MESSAGE, true, "HTTP/1.1 204 No Content\r\n\r\n"},
    {"GET", "/events", REQUEST_EVENTS, false, UNTIL_CLOSE("text/event-stream")},
    {"GET", "/", REQUEST_OTHER, false, UNTIL_CLOSE("text/html; charset=utf-8") CHAT_PAGE},
};

/* Part of the request, with no NUL after it. */
struct span {
    const char *start, *end;
};

static bool same(struct span first, struct span second) {
    return first.end - first.start == second.end - second.start &&
           (!first.start || strncasecmp(first.start, second.start, first.end - first.start) == 0);
}

static bool is(struct span span, const char *text) {
    return same(span, (struct span){text, text + strlen(text)});
}

/* Takes what comes before `separator`, or everything, off the front of `rest`. */
static struct span take(struct span *rest, char separator) {
    const char *found = memchr(rest->start, separator, rest->end - rest->start);
    struct span taken = {rest->start, found ? found : rest->end};
    rest->start = found ? found + 1 : rest->end;
    return taken;
}

static struct span trim(struct span span) {
    while (span.start < span.end && (unsigned char)span.start[0] <= ' ')
        span.start++;
    while (span.start < span.end && (unsigned char)span.end[-1] <= ' ')
        span.end--;
    return span;
}

/* Returns false if the next line has not all come. */
static bool take_line(struct span *rest, struct span *line) {
    *line = take(rest, '\n');
    bool whole = line->end < rest->end;
    *line = trim(*line);
    return whole;
}

struct head {
    struct span method, path, version, host, origin, length;
    bool closes, chunked;
};

/* Returns false if the head has not all come. Otherwise `rest` is left at the body. */
static bool take_head(struct span *rest, struct head *head) {
    struct span line;
    if (!take_line(rest, &line))
        return false;
    head->method = take(&line, ' ');
    struct span target = take(&line, ' ');
    head->path = take(&target, '?');
    head->version = line;
    while (take_line(rest, &line)) {
        if (line.start == line.end)
            return true;
        struct span name = take(&line, ':'), value = trim(line);
        if (is(name, "Host")) {
            head->host = value;
        } else if (is(name, "Content-Length")) {
            head->length = value;
        } else if (is(name, "Origin")) {
            take(&value, '/');
            take(&value, '/');
            head->origin = value;
        }
        head->closes |= is(name, "Connection") && is(value, "close");
        head->chunked |= is(name, "Transfer-Encoding");
    }
    return false;
}

/* Returns NULL, or the response to a request that we will not read any further. */
static const char *check_head(const struct head *head, size_t *body_size) {
    if (!is(head->version, "HTTP/1.1") && !is(head->version, "HTTP/1.0"))
        return REFUSAL("400 Bad Request");
    /* Otherwise any site that you visit could have your browser post to the room. */
    if (head->origin.start && !same(head->origin, head->host))
        return REFUSAL("403 Forbidden");
    if (head->chunked)
        return REFUSAL("411 Length Required");
    *body_size = 0;
    for (const char *digit = head->length.start; digit != head->length.end; digit++) {
        if (*digit < '0' || *digit > '9')
            return REFUSAL("400 Bad Request");
        *body_size = *body_size * 10 + (*digit - '0');
        if (*body_size > MAX_MESSAGE_SIZE)
            return REFUSAL("413 Content Too Large");
    }
    return NULL;
}

static bool respond(struct request *request, struct route route) {
    request->kind = route.kind;
    request->keep_alive = route.keep_alive;
    request->response = route.response;
    return true;
}

static bool reject(struct request *request, const char *response) {
    return respond(request, (struct route){.kind = REQUEST_OTHER, .response = response});
}

static bool reject_if_full(struct request *request) {
    return request->size == sizeof request->data &&
           reject(request, REFUSAL("431 Request Header Fields Too Large"));
}

/* `data` is left alone: a page of memory costs something only once it is touched. */
void request_init(struct request *request) {
    memset(request, 0, offsetof(struct request, data));
}

bool request_parse(struct request *request) {
    request->size -= request->parsed;
    memmove(request->data, request->data + request->parsed, request->size);
    request->parsed = 0;

    struct span rest = {request->data, request->data + request->size};
    struct head head = {0};
    if (!take_head(&rest, &head))
        return reject_if_full(request);
    const char *refusal = check_head(&head, &request->body_size);
    if (refusal)
        return reject(request, refusal);
    if (request->body_size > (size_t)(rest.end - rest.start))
        return reject_if_full(request);
    request->body = rest.start;
    request->parsed = request->body + request->body_size - request->data;

    for (size_t i = 0; i < sizeof routes / sizeof *routes; i++) {
        struct route route = routes[i];
        route.keep_alive &= !head.closes && is(head.version, "HTTP/1.1");
        if (is(head.method, route.method) && is(head.path, route.path))
            return respond(request, route);
    }
    return reject(request, REFUSAL("404 Not Found"));
}

/* CR, LF and CRLF all end a line of the stream. Each line gets its own "data:", so that no message
 * can end its event early, or forge another. */
char *request_event(const struct request *request) {
    struct bytes event = {0};
    bytes_add_text(&event, "data: ");
    for (size_t i = 0; i < request->body_size; i++) {
        char byte = request->body[i];
        if (byte == '\n' && i > 0 && request->body[i - 1] == '\r')
            continue;
        if (byte == '\r' || byte == '\n')
            bytes_add_text(&event, "\ndata: ");
        else if (byte == '\0')
            bytes_add_text(&event, "\uFFFD");
        else
            bytes_add(&event, &byte, 1);
    }
    bytes_add_text(&event, "\n\n");
    return event.data;
}
