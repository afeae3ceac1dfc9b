/* Ten users fetched at once through one client, parsed from JSON and printed as each arrives. */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "aw_group.h"
#include "aw_http.h"
#include "practice.h"

enum { USERS = 10 };

struct user {
    aw_http *client;
    int id;
    json_t *json;
};

static int fetch_user(void *arg) {
    struct user *user = arg;
    char url[1024];
    int delay = 80 * (USERS - user->id); /* so that the first to be asked for comes last */
    snprintf(url, sizeof url, "%s/api/users/%d?delay=%d", practice_url(), user->id, delay);
    aw_response response;
    int error = aw_http_get(user->client, url, &response);
    if (!error && !(user->json = json_loadb(response.body, response.size, 0, NULL)))
        error = -EBADMSG;
    aw_response_free(&response);
    return error;
}

static int fetch_users(void *unused) {
    (void)unused;
    aw_http *client;
    int error = aw_http_open(NULL, &client);
    if (error)
        return error;

    struct user users[USERS];
    aw_task tasks[USERS], *task;
    aw_group group;
    aw_group_open(&group);
    for (int i = 0; i < USERS; i++) {
        users[i] = (struct user){.client = client, .id = i + 1};
        aw_start(&group, &tasks[i], fetch_user, &users[i]);
    }
    while ((task = aw_as_completed(&group))) {
        const struct user *user = task->arg;
        printf("%2d %s\n", user->id, task->result ? strerror(-task->result) : name_of(user->json));
        fflush(stdout);
    }
    error = aw_group_close(&group);

    for (int i = 0; i < USERS; i++)
        json_decref(users[i].json);
    aw_http_close(client);
    return error;
}

int main(void) {
    int error = aw_run(fetch_users, NULL);
    if (error)
        errx(1, "%s", strerror(-error));
    return 0;
}
