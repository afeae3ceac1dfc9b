/* Which team is this user in? Two requests, of which the second needs the first one's answer. With
 * callbacks that is three functions in reverse order, a struct on the heap, and three ways out. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api.h"

struct lookup {
    const char *path;
    json_t *user;
};

static void on_team(void *arg, int error, json_t *team) {
    struct lookup *lookup = arg;
    if (error) {
        printf("%s: %s\n", lookup->path, strerror(-error));
        free(lookup);
        return;
    }
    printf("%s is in team %s\n", name_of(lookup->user), name_of(team));
    free(lookup);
}

static void on_user(void *arg, int error, json_t *user) {
    struct lookup *lookup = arg;
    if (error) {
        printf("%s: %s\n", lookup->path, strerror(-error));
        free(lookup);
        return;
    }
    lookup->user = user;
    api_get(on_team, lookup, "/api/teams/%d", team_of(user));
}

static void look_up(const char *path) {
    struct lookup *lookup = malloc(sizeof *lookup); /* it must outlive this call */
    if (!lookup)
        errx(1, "out of memory");
    lookup->path = path;
    api_get(on_user, lookup, "%s", path);
}

int main(void) {
    look_up("/api/users/1");
    api_run();
    look_up("/status/404");
    api_run();
    return 0;
}
