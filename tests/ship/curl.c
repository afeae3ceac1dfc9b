/* Calls libcurl beside the client, with nothing included but await.h. Prints a body's size. */
#include <await.h>

static int configure(void *unused, void *easy) {
    (void)unused;
    return curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L) ? -EINVAL : 0;
}

static int fetch(void *url) {
    aw_http *client;
    int error = aw_http_open(&(aw_http_options){.configure = configure}, &client);
    if (error)
        return error;
    aw_response response;
    error = aw_http_get(client, url, &response);
    printf("%zu\n", response.size);
    aw_response_free(&response);
    aw_http_close(client);
    return error;
}

int main(int argc, char **argv) {
    return argc == 2 && aw_run(fetch, argv[1]) == 0 ? 0 : 1;
}
