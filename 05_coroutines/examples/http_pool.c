/* One client keeps its connections for the next request. The server does the counting. */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "aw_group.h"
#include "aw_http.h"
#include "practice.h"

static aw_http *client;

static int get(const char *path, aw_response *response) {
    char url[1024];
    snprintf(url, sizeof url, "%s%s", practice_url(), path);
    return aw_http_get(client, url, response);
}

static int ten_in_a_row(void *unused) {
    (void)unused;
    int error = 0;
    for (int i = 0; i < 10 && !error; i++) {
        aw_response response;
        error = get("/api/users/1?delay=20", &response);
        aw_response_free(&response);
    }
    return error;
}

static int print_counts(void) {
    aw_response response;
    int error = get("/stats", &response);
    json_t *counts = json_loadb(response.body, response.size, 0, NULL);
    if (!error)
        printf("requests: %lld, connections: %lld\n",
               json_integer_value(json_object_get(counts, "requests")),
               json_integer_value(json_object_get(counts, "connections")));
    json_decref(counts);
    aw_response_free(&response);
    return error;
}

static int share_a_client(void *unused) {
    (void)unused;
    int error = aw_http_open(NULL, &client);
    if (error)
        return error;
    aw_response earlier; /* whatever the server had counted before we came */
    error = get("/stats?reset=1", &earlier);
    aw_response_free(&earlier);

    aw_call calls[] = {{.fn = ten_in_a_row}, {.fn = ten_in_a_row}, {.fn = ten_in_a_row}};
    if (!error)
        error = aw_gather(calls, 3);
    if (!error)
        error = print_counts();
    aw_http_close(client);
    return error;
}

int main(void) {
    int error = aw_run(share_a_client, NULL);
    if (error)
        errx(1, "%s", strerror(-error));
    return 0;
}
