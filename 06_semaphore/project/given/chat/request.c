#include "request.h"

#include <stdlib.h>
#include <string.h>

#include "bytes.h"
#include "chat_page.h"
#include "span.h"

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

/* Returns false if the next line has not all come. */
static bool take_line(struct span *rest, struct span *line) {
    size_t available = rest->size;
    *line = split(rest, '\n');
    bool whole = line->size < available;
    line->size -= line->size > 0 && line->data[line->size - 1] == '\r';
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
    *head = (struct head){.method = split(&line, ' '), .host = {"", 0}, .length = {"0", 1}};
    struct span target = split(&line, ' ');
    head->path = split(&target, '?');
    head->version = line;
    while (take_line(rest, &line)) {
        if (line.size == 0)
            return true;
        struct span name = split(&line, ':'), value = trim(line);
        if (equals(name, "Host"))
            head->host = value;
        else if (equals(name, "Origin"))
            head->origin = value;
        else if (equals(name, "Content-Length"))
            head->length = value;
        head->closes |= equals(name, "Connection") && equals(value, "close");
        head->chunked |= equals(name, "Transfer-Encoding");
    }
    return false;
}

/* Any site that you visit can have your browser post here, but the browser says which it was. */
static bool is_from_another_site(const struct head *head) {
    struct span origin = head->origin;
    if (!origin.data)
        return false;
    split(&origin, '/');
    split(&origin, '/');
    return origin.size != head->host.size || memcmp(origin.data, head->host.data, origin.size) != 0;
}

/* Returns NULL, or the response to a request that we will not read any further. */
static const char *check_head(const struct head *head, uint64_t *body_size) {
    bool known = equals(head->version, "HTTP/1.1") || equals(head->version, "HTTP/1.0");
    if (!known || !to_number(head->length, 10, body_size))
        return REFUSAL("400 Bad Request");
    if (is_from_another_site(head))
        return REFUSAL("403 Forbidden");
    if (head->chunked)
        return REFUSAL("411 Length Required");
    return *body_size > MAX_MESSAGE_SIZE ? REFUSAL("413 Content Too Large") : NULL;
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

    struct span rest = {request->data, request->size};
    struct head head;
    if (!take_head(&rest, &head))
        return reject_if_full(request);
    uint64_t body_size;
    const char *refusal = check_head(&head, &body_size);
    if (refusal)
        return reject(request, refusal);
    if (body_size > rest.size)
        return reject_if_full(request);
    request->body = rest.data;
    request->body_size = body_size;
    request->parsed = request->body + request->body_size - request->data;

    for (size_t i = 0; i < sizeof routes / sizeof *routes; i++) {
        struct route route = routes[i];
        route.keep_alive &= !head.closes && equals(head.version, "HTTP/1.1");
        if (equals(head.method, route.method) && equals(head.path, route.path))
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
