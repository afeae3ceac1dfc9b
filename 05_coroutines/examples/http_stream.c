/* A body taken piece by piece and never kept, under a cap that stops one with no end. */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "aw_http.h"
#include "practice.h"

static int count_lines(void *lines, const void *data, size_t size) {
    for (size_t i = 0; i < size; i++)
        *(size_t *)lines += ((const char *)data)[i] == '\n';
    return 0;
}

static void stream(aw_http *client, const char *path) {
    char url[1024];
    snprintf(url, sizeof url, "%s%s", practice_url(), path);
    size_t lines = 0;
    aw_request request = {.url = url, .sink = count_lines, .sink_arg = &lines};
    aw_response response;
    if (aw_http_send(client, &request, &response))
        printf("%s: %s\n", path, response.cause);
    else
        printf("%s: %zu lines in %zu bytes\n", path, lines, response.size);
    aw_response_free(&response);
}

static int stream_both(void *unused) {
    (void)unused;
    aw_http *client;
    int error = aw_http_open(&(aw_http_options){.max_size = 20000000}, &client);
    if (error)
        return error;
    stream(client, "/bytes/10000000");
    stream(client, "/bytes/1?fault=endless");
    aw_http_close(client);
    return 0;
}

int main(void) {
    int error = aw_run(stream_both, NULL);
    if (error)
        errx(1, "%s", strerror(-error));
    return 0;
}
