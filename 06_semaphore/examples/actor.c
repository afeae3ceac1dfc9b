/* An actor is a task, its mailbox, and state that only it touches. This one remembers the names of
 * teams, so that six askers cost two requests. */
#include "demo.h"
#include "practice.h"

enum { TEAMS = 2, ASKERS = 6, NAME_SIZE = 32 };

struct question {
    int team;
    char name[NAME_SIZE]; /* the answer */
    aw_semaphore answered;
};

static struct question questions[ASKERS]; /* they outlive both the askers and the actor */
static aw_queue mailbox;

static int fetch_name(int team, char name[NAME_SIZE]) {
    printf("fetching team %d\n", team);
    struct url url = demo_url("/api/teams/%d", team);
    aw_response response;
    int error = aw_http_get(client, url.text, &response);
    json_t *json = json_loadb(response.body, response.size, 0, NULL);
    if (!error)
        snprintf(name, NAME_SIZE, "%s", name_of(json));
    json_decref(json);
    aw_response_free(&response);
    return error;
}

static int directory(void *unused) {
    (void)unused;
    char names[TEAMS + 1][NAME_SIZE] = {0};
    void *message;
    int error;
    while (!(error = aw_queue_get(&mailbox, &message))) {
        struct question *question = message;
        char *name = names[question->team];
        if (!*name && (error = fetch_name(question->team, name)))
            return error;
        snprintf(question->name, NAME_SIZE, "%s", name);
        aw_semaphore_release(&question->answered);
    }
    return error == -EPIPE ? 0 : error;
}

static int ask(void *unused, size_t asker) {
    (void)unused;
    struct question *question = &questions[asker];
    question->team = 1 + (int)asker % TEAMS;
    aw_semaphore_init(&question->answered, 0);
    int error = aw_queue_put(&mailbox, question);
    if (!error)
        error = aw_semaphore_acquire(&question->answered);
    if (!error)
        printf("  asker %zu: team %d is %s\n", asker, question->team, question->name);
    return error;
}

static int ask_all(void *unused) {
    (void)unused;
    void *slots[4];
    aw_queue_init(&mailbox, slots, 4);
    aw_group group;
    aw_group_open(&group);
    aw_spawn(&group, directory, NULL);
    int error = aw_map(ASKERS, ASKERS, ask, NULL);
    aw_queue_close(&mailbox);
    int actor_error = aw_group_close(&group);
    return actor_error ? actor_error : error;
}

int main(void) {
    demo_run(NULL, ask_all);
    return 0;
}
