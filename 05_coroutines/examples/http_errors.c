/* The ways in which a request ends: redirected, refused, cut short, too big and too late. */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "aw_http.h"
#include "practice.h"

static void try_path(aw_http *client, const char *path, double timeout) {
    char url[1024];
    snprintf(url, sizeof url, "%s%s", practice_url(), path);
    aw_response response;
    int error = aw_http_send(client, &(aw_request){.url = url, .timeout = timeout}, &response);
    printf("%-24s %3d  ", path, response.status);
    if (error)
        printf("%s\n", strerrorname_np(-error));
    else
        printf("ok, after %u redirects\n", response.redirects);
    aw_response_free(&response);
}

static int try_each(void *unused) {
    (void)unused;
    aw_http *client;
    int error = aw_http_open(&(aw_http_options){.max_redirects = 5, .max_size = 1000}, &client);
    if (error)
        return error;
    try_path(client, "/redirect/3", 10);
    try_path(client, "/redirect/6", 10);
    try_path(client, "/status/404", 10);
    try_path(client, "/bytes/100?fault=cut", 10);
    try_path(client, "/bytes/2000", 10);
    try_path(client, "/bytes/100?fault=hang", 0.3);
    aw_http_close(client);
    return 0;
}

int main(void) {
    int error = aw_run(try_each, NULL);
    if (error)
        errx(1, "%s", strerror(-error));
    return 0;
}
