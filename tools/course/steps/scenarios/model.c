#include "model.h"

#include <setjmp.h>
#include <string.h>

struct model model;
static struct log *predicted;
static jmp_buf no_promise;
static int culprit;

int index_of(const struct node *node) {
    return node ? node - model.nodes : 0;
}

void require(const struct node *node, bool condition) {
    if (condition)
        return;
    culprit = index_of(node);
    longjmp(no_promise, 1);
}

/* ---- Statements, one after another ---- */

static void proceed(struct node *node, int result);

static void call(struct node *node) {
    const struct rule *rule = &rules[node->operation];
    require(node, rule->places == AS_OBJECT ||
                      rule->places & place_in(model.scenario, index_of(node->parent)));
    require(node, rule->target == FIRST || node->target->called);
    node->called = true;
    proceed(node, rule->call ? rule->call(node) : 0);
}

static void end_body(struct node *node, int result) {
    const struct rule *rule = &rules[node->operation];
    node->ended = true;
    proceed(node, rule->body_ended ? rule->body_ended(node, result) : LATER);
}

static void proceed(struct node *node, int result) {
    if (result == LATER)
        return;
    node->returned = true;
    log_add(predicted, (struct event){RETURNED, index_of(node), result, model.now});
    if (node->next)
        call(node->next);
    else
        end_body(node->parent, is_returned(node->operation) ? result : 0);
}

int enter(struct node *node) {
    node->entered = true;
    log_add(predicted, (struct event){ENTERED, index_of(node), 0, model.now});
    if (node->body)
        call(node->body);
    else
        end_body(node, 0);
    return LATER;
}

/* ---- Waiting and cancelling ---- */

int make_ready(struct node *node, int result) {
    node->state = READY;
    node->result = result;
    node->due = 0;
    node->order = model.next_order++;
    return LATER;
}

int park(struct node *node, struct node *list) {
    if (is_cancelled(node))
        return make_ready(node, -ECANCELED);
    node->state = PARKED;
    node->list = list;
    node->order = model.next_order++;
    return LATER;
}

static struct node *older(struct node *node, struct node *other) {
    return other && other->order < node->order ? other : node;
}

struct node *first_parked(const struct node *list) {
    struct node *first = NULL;
    FOR_EACH_NODE(node) {
        if (node->state == PARKED && node->list == list)
            first = older(node, first);
    }
    return first;
}

int append(struct node *node) {
    node->list = node->target;
    node->order = model.next_order++;
    return 0;
}

struct node *first_member(const struct node *list, enum operation kind) {
    struct node *first = NULL;
    FOR_EACH_NODE(node) {
        if (node->operation == kind && node->list == list)
            first = older(node, first);
    }
    return first;
}

void wake_all(const struct node *list, int result) {
    for (struct node *node; (node = first_parked(list));)
        make_ready(node, result);
}

struct node *outer(const struct node *node) {
    return node->operation == SPAWN || node->operation == START ? node->target : node->parent;
}

/* An early step's scenarios run on a finished runtime too, where a failure cancels its group. So
 * before step 10 they must not depend on whether it does. */
bool is_cancelled(const struct node *node) {
    for (const struct node *scope = node->parent; scope; scope = outer(scope)) {
        if (scope->cancelled) {
            require(node, model.scenario->step >= 10 || scope->operation == WAIT_FOR);
            return true;
        }
    }
    return false;
}

int checkpoint(struct node *node) {
    return is_cancelled(node) ? -ECANCELED : 0;
}

void cancel(struct node *scope) {
    scope->cancelled = true;
    FOR_EACH_NODE(node) {
        if (node->state == PARKED && is_cancelled(node))
            make_ready(node, -ECANCELED);
    }
}

/* ---- The loop ---- */

void start_timer(struct node *node) {
    node->started = model.now;
    node->due = model.now + node->number;
    node->order = model.next_order++;
}

static struct node *first_timer(void) {
    struct node *first = NULL;
    FOR_EACH_NODE(node) {
        if (node->due && (!first || node->due <= first->due))
            first = first && node->due == first->due ? older(node, first) : node;
    }
    return first;
}

/* On a clock of doubles 1 + 2 may not be 3, so only timers that started together really tie. */
static void fire_timers(struct node *first) {
    model.now = first->due;
    FOR_EACH_NODE(node) {
        require(node, node->due != model.now || node->started == first->started);
    }
    for (struct node *node; (node = first_timer()) && node->due == model.now;) {
        node->due = 0;
        rules[node->operation].timer_fired(node);
    }
}

/* A call of aw_until_readable whose byte has come, but which the loop has not yet told. */
static struct node *readable_watch(void) {
    FOR_EACH_NODE(node) {
        if (node->operation == UNTIL_READABLE && node->entered && !node->ended &&
            !node->cancelled && node->target->count > 0)
            return node;
    }
    return NULL;
}

/* Of those that are ready, the one that the reader's runtime ran first, or else the oldest. */
static struct node *next_ready(const struct log *actual) {
    for (const struct event *event = actual->events; event < actual->events + actual->count;
         event++) {
        struct node *node = &model.nodes[event->statement];
        if (node->state == READY && !(event->kind == ENTERED ? node->entered : node->returned))
            return node;
    }
    struct node *first = NULL;
    FOR_EACH_NODE(node) {
        if (node->state == READY)
            first = older(node, first);
    }
    return first;
}

/* Returns false once nothing more can happen. */
static bool advance(const struct log *actual) {
    struct node *ready = next_ready(actual), *watch = readable_watch(), *timer = first_timer();
    if (ready) {
        require(watch, !watch); /* the loop may turn before that task runs, or after */
        const struct rule *rule = &rules[ready->operation];
        ready->state = NOT_WAITING;
        proceed(ready, rule->resume ? rule->resume(ready) : ready->result);
    } else if (watch) {
        cancel(watch);
    } else if (timer) {
        require(timer, model.scenario->step < 7 || !model.nodes->ended); /* aw_run has returned */
        fire_timers(timer);
    }
    return ready || watch || timer;
}

static void load(const struct scenario *scenario) {
    model.scenario = scenario;
    model.now = model.next_order = 0;
    memset(model.nodes, 0, scenario->count * sizeof *model.nodes);
    for (int i = scenario->count - 1; i > 0; i--) {
        struct statement statement = scenario->statements[i];
        struct node *node = &model.nodes[i];
        node->operation = statement.operation;
        node->number = statement.number;
        node->parent = &model.nodes[statement.parent];
        node->target = &model.nodes[statement.target];
        node->next = node->parent->body;
        node->parent->body = node;
    }
}

int predict(const struct scenario *scenario, const struct log *actual, struct log *expected) {
    load(scenario);
    predicted = expected;
    predicted->count = 0;
    if (setjmp(no_promise))
        return culprit;
    enter(model.nodes);
    while (advance(actual))
        ;
    for (int i = scenario->count - 1; i > 0 && !model.nodes->ended; i--)
        if (model.nodes[i].state == PARKED)
            return i; /* a deadlock */
    return 0;
}
