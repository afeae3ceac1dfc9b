/* A request with a header and a body. /echo answers with what it was sent. */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "aw_http.h"
#include "practice.h"

static int post_user(aw_http *client, const char *url, aw_response *response) {
    const char *body = "{\"name\": \"Kim Example\"}";
    const char *headers[] = {"Content-Type: application/json", NULL};
    aw_request request = {.url = url, .headers = headers, .body = body, .body_size = strlen(body)};
    return aw_http_send(client, &request, response);
}

static int print_echo(const aw_response *response) {
    const char *method, *type, *body;
    json_t *echo = json_loadb(response->body, response->size, 0, NULL);
    int bad = json_unpack(echo, "{s:s, s:{s:s}, s:s}", "method", &method, "headers", "content-type",
                          &type, "body", &body);
    if (!bad)
        printf("the server got a %s of %s: %s\n", method, type, body);
    json_decref(echo);
    return bad ? -EBADMSG : 0;
}

static int post_and_print(void *unused) {
    (void)unused;
    char url[1024];
    snprintf(url, sizeof url, "%s/echo", practice_url());
    aw_http *client;
    int error = aw_http_open(NULL, &client);
    if (error)
        return error;
    aw_response response;
    error = post_user(client, url, &response);
    if (!error)
        error = print_echo(&response);
    aw_response_free(&response);
    aw_http_close(client);
    return error;
}

int main(void) {
    int error = aw_run(post_and_print, NULL);
    if (error)
        errx(1, "%s", strerror(-error));
    return 0;
}
