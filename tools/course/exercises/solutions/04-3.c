#include "exercises.h"

#include <errno.h>
#include <stdlib.h>

// What then's locals would hold, if then could wait.
struct link {
    next_step *step;
    void *arg;
    struct future *result;
};

static void on_second(struct future *second, void *result) {
    settle(result, second->error, second->value);
}

static void on_first(struct future *first, void *arg) {
    struct link *link = arg;
    if (first->error)
        settle(link->result, first->error, 0);
    else
        when_done(link->step(first->value, link->arg), on_second, link->result);
    free(link);
}

void then(struct future *first, next_step *step, void *arg, struct future *result) {
    struct link *link = malloc(sizeof *link);
    if (!link) {
        settle(result, -ENOMEM, 0);
        return;
    }
    *link = (struct link){step, arg, result};
    when_done(first, on_first, link);
}
