/* The model: model.c runs statements in order and keeps the clock, and rules.c has a rule for each
 * call. No task has a stack, since a task that is not running is just a statement that waits. */
#ifndef MODEL_H
#define MODEL_H

#include <limits.h>

#include "scenario.h"

/* A statement, with the state of its call and of whatever it creates. */
struct node {
    enum operation operation;
    int number;
    struct node *parent, *body, *next, *target;

    bool called, entered, ended, returned; /* `entered` and `ended` are of its body */
    enum { NOT_WAITING, PARKED, READY } state;
    struct node *list; /* that it is parked on, or is a member of */
    int order;         /* in that list, the ready queue or the timers */
    int result;        /* of its wait, or of its task */
    int started, due;  /* of its timer; `due` is 0 unless that is running */

    bool cancelled;      /* a scope */
    bool iterating;      /* a group on which aw_as_completed has been called */
    bool drained;        /* and has found nothing left */
    int failure;         /* a group's first */
    int count;           /* of permits, items, unread bytes or clients to accept */
    int items[4];        /* a queue's, oldest first, with room for one that is passing through */
    bool closed;         /* a queue */
    struct node *holder; /* the call that a timer or a socket is in use by */
};

/* Where a statement may stand. */
enum place {
    AS_OBJECT = 0, /* at the very start, for others to refer to */
    IN_CALLBACK = 1 << 0,
    IN_CONTEXT = 1 << 1, /* before step 7, in the first function or on a stack of its own */
    IN_TASK = 1 << 2,
    IN_FLAT_DEADLINE = 1 << 3, /* before step 10, in aw_wait_for, which neither nests nor spreads */
    IN_GATHER = 1 << 4,
    IN_ANY_TASK = IN_TASK | IN_FLAT_DEADLINE,
    ANYWHERE = IN_CALLBACK | IN_CONTEXT | IN_ANY_TASK,
};

/* A rule's function returns the result of the call, or LATER if the call does not return yet. */
enum { LATER = INT_MIN };

struct rule {
    int first_step, last_step; /* a last step of 0 is none */
    int weight;                /* how often it is drawn; for an object, how many there may be */
    enum place places, body;   /* where it may stand; what its body is, if it has one */
    enum operation target;     /* what TARGET refers to, unless that is FIRST */
    int least, most;           /* of NUMBER */

    int (*call)(struct node *node);
    int (*resume)(struct node *node); /* when its wait is over; by default it returns `result` */
    int (*body_ended)(struct node *node, int result);
    void (*timer_fired)(struct node *node);
};
extern const struct rule rules[OPERATION_COUNT];

/* What kind of place the body of a statement is. */
enum place place_in(const struct scenario *scenario, int index);

extern struct model {
    const struct scenario *scenario;
    struct node nodes[MAX_STATEMENTS];
    int now, next_order;
} model;

/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared */
#define FOR_EACH_NODE(name)                                                                        \
    for (struct node *name = model.nodes; name < model.nodes + model.scenario->count; name++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Unless `condition` holds, the pages promise nothing from here on, and `node` is to blame. */
void require(const struct node *node, bool condition);

/* ---- For rules. enter, make_ready and park return LATER. ---- */

/* Its statement's index, or 0 for NULL. */
int index_of(const struct node *node);

/* Runs the statement's body, now. */
int enter(struct node *node);

/* The call has its result, but other tasks may run before it returns. */
int make_ready(struct node *node, int result);

/* As aw_park, aw_wake and aw_wake_all. Any node can stand for a list. */
int park(struct node *node, struct node *list);
struct node *first_parked(const struct node *list); /* or NULL */
void wake_all(const struct node *list, int result);

/* Makes a node the last member of its target. A member is not parked. */
int append(struct node *node);
struct node *first_member(const struct node *list, enum operation kind); /* or NULL */

void start_timer(struct node *node);

/* The statement around this one, or for a task its group: the next outer scope, if it is one. */
struct node *outer(const struct node *node);

/* Whether the code that `node` stands in is cancelled. */
bool is_cancelled(const struct node *node);
int checkpoint(struct node *node);
void cancel(struct node *scope);

/* ---- The rules in group_rules.c ---- */

int add_task(struct node *node);
int spawned_task_ended(struct node *node, int result);
int started_task_ended(struct node *node, int result);
int close_group(struct node *group, int result);
int group_result(struct node *group);
int join_task(struct node *node);
int await_handle(struct node *node);
int collect_handle(struct node *node);
int cancel_task(struct node *node);
int cancel_group(struct node *node);

/* ---- The rules in queue_rules.c ---- */

int try_put_item(struct node *node);
int try_get_item(struct node *node);
int put_or_get_item(struct node *node);
int close_queue(struct node *node);

#endif
