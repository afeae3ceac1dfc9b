#include "http_message.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "buffer.h"

static char no_body[1];

const char *aw_header_value(const char *line, const char *name) {
    if ((line[0] | 0x20) != (name[0] | 0x20)) /* quickly, for most lines */
        return NULL;
    size_t size = strlen(name);
    if (strncasecmp(line, name, size) != 0 || line[size] != ':')
        return NULL;
    return line + size + 1 + strspn(line + size + 1, " \t");
}

bool aw_request_method_is(const aw_request *request, const char *method) {
    const char *implied = request->body ? "POST" : "GET";
    return strcmp(request->method ? request->method : implied, method) == 0;
}

bool aw_request_is_idempotent(const aw_request *request) {
    static const char *const methods[] = {"GET", "HEAD", "PUT", "DELETE", "OPTIONS", "TRACE"};
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++)
        if (aw_request_method_is(request, methods[i]))
            return true;
    return false;
}

const char *aw_request_header(const aw_request *request, const char *name) {
    const char *value = NULL;
    for (size_t i = 0; !value && request->headers && request->headers[i]; i++)
        value = aw_header_value(request->headers[i], name);
    return value;
}

void aw_response_begin(aw_response *response, const aw_request *request) {
    double now = aw_now();
    *response = (aw_response){.body = no_body,
                              .url = "",
                              .attempts = request->earlier_attempts + 1,
                              .started = now,
                              .finished = now};
    aw_response_forget_hop(response);
}

void aw_response_forget_hop(aw_response *response) {
    response->status = response->version = 0;
    response->size = 0;
    response->retry_after = -1;
    response->connected = response->sent = response->answered = NAN;
    response->content_type[0] = '\0';
    if (response->capacity > 0)
        response->body[0] = '\0';
    free(response->headers);
    response->headers = NULL;
}

int aw_response_set_headers(aw_response *response, const char *lines) {
    const char *end = lines;
    while (*end)
        end += strlen(end) + 1;
    free(response->headers);
    response->headers = malloc(end - lines + 1);
    if (!response->headers)
        return aw_response_fail_errno(response, -ENOMEM);
    memcpy(response->headers, lines, end - lines + 1);
    return 0;
}

const char *aw_response_header_at(const aw_response *response, const char *name, size_t index) {
    for (const char *line = response->headers; line && *line; line += strlen(line) + 1) {
        const char *value = name ? aw_header_value(line, name) : line;
        if (value && index-- == 0)
            return value;
    }
    return NULL;
}

const char *aw_response_header(const aw_response *response, const char *name) {
    return aw_response_header_at(response, name, 0);
}

bool aw_response_is_redirect(const aw_response *response) {
    int status = response->status;
    bool moved = (status >= 301 && status <= 303) || status == 307 || status == 308;
    const char *location = moved ? aw_response_header(response, "Location") : NULL;
    return location && location[0];
}

int aw_response_fail(aw_response *response, int error, const char *format, ...) {
    if (response->error)
        return response->error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(response->cause, sizeof response->cause, format, arguments);
    va_end(arguments);
    return response->error = error;
}

int aw_response_fail_errno(aw_response *response, int error) {
    if (!error || response->error)
        return response->error;
    if (response->cause[0])
        return response->error = error;
    return aw_response_fail(response, error, "%s", strerror(-error));
}

int aw_response_keep(aw_response *response, const void *data, size_t size) {
    struct buffer body = {.data = response->capacity > 0 ? response->body : NULL,
                          .end = response->size,
                          .capacity = response->capacity};
    if (buffer_reserve(&body, size + 1))
        return -ENOMEM;
    *(char *)mempcpy(body.data + body.end, data, size) = '\0';
    response->body = body.data;
    response->capacity = body.capacity;
    return 0;
}

void aw_response_free_memory(aw_response *response) {
    if (response->capacity > 0)
        free(response->body);
    free(response->own_url);
    free(response->location);
    free(response->headers);
    response->url = response->own_url = response->location = response->headers = NULL;
    response->body = no_body;
    response->capacity = 0;
}
