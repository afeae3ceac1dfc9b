/* What the pages promise of each call, and no more. */
#include "model.h"

static struct node *here(const struct node *node) {
    return &model.nodes[function_of(model.scenario, index_of(node))];
}

/* ---- Step 5: timers ---- */

static int stop_timer(struct node *node) {
    if (node->target->holder)
        node->target->holder->due = 0;
    return 0;
}

static int restart_timer(struct node *node) {
    stop_timer(node);
    node->target->holder = node;
    start_timer(node);
    return 0;
}

static void call_back(struct node *node) {
    enter(node);
}

static int is_pending(struct node *node) {
    (void)node;
    FOR_EACH_NODE(timer) {
        if (timer->due)
            return true;
    }
    return false;
}

/* ---- Step 6: contexts, each of which is the list that it pauses on, and lists ---- */

static int make_context(struct node *node) {
    park(node, node);
    return 0;
}

static int switch_context(struct node *node) {
    require(node, first_parked(node->target));
    wake_all(node->target, 0);
    return park(node, here(node));
}

static int leave_context(struct node *node, int result) {
    (void)node;
    wake_all(model.nodes, result);
    return LATER;
}

static int remove_link(struct node *node) {
    node->target->list = NULL;
    return 0;
}

static int front(struct node *node) {
    return index_of(first_member(node->target, APPEND));
}

/* ---- Step 7: waits ---- */

static int sleep_for(struct node *node) {
    start_timer(node);
    return park(node, node);
}

static void wake_sleeper(struct node *node) {
    make_ready(node, 0);
}

static int yield(struct node *node) {
    return make_ready(node, 0);
}

static int park_on_target(struct node *node) {
    return park(node, node->target);
}

static int wake_first(struct node *node) {
    struct node *first = first_parked(node->target);
    if (first)
        make_ready(first, error_of(node->number));
    return 0;
}

static int wake_each(struct node *node) {
    wake_all(node->target, error_of(node->number));
    return 0;
}

static int fail(struct node *node) {
    require(node, !node->next && node->parent->operation != GROUP);
    return error_of(node->number);
}

/* ---- Steps 8 and 10: deadlines and sockets ---- */

static int wait_for(struct node *node) {
    start_timer(node);
    return enter(node);
}

static int leave_deadline(struct node *node, int result) {
    node->due = 0;
    return result == -ECANCELED && node->cancelled && !is_cancelled(node) ? -ETIMEDOUT : result;
}

static void hold_socket(struct node *node) {
    require(node, !node->target->holder || node->target->holder->returned);
    node->target->holder = node;
}

static int send_byte(struct node *node) {
    node->target->count++;
    wake_all(node->target, 0);
    return 0;
}

static int await_byte(struct node *node) {
    hold_socket(node);
    return node->target->count > 0 ? make_ready(node, checkpoint(node)) : park(node, node->target);
}

/* The loop may or may not have seen the byte before a cancellation in the same instant. */
static int take_byte(struct node *node) {
    if (node->result == 0) {
        require(node, !is_cancelled(node));
        node->target->count--;
    }
    return node->result;
}

static int until_readable(struct node *node) {
    hold_socket(node);
    return enter(node);
}

static int leave_watch(struct node *node, int result) {
    if (!node->cancelled) {
        require(node, node->target->count == 0);
        return result;
    }
    require(node, !is_cancelled(node));
    return result == 0 || result == -ECANCELED ? -EINTR : result;
}

/* ---- Step 11: semaphores ---- */

static int init_semaphore(struct node *node) {
    node->count = node->number;
    return 0;
}

static int acquire(struct node *node) {
    if (is_cancelled(node) || node->target->count == 0)
        return park(node, node->target);
    node->target->count--;
    return make_ready(node, 0);
}

static int release(struct node *node) {
    struct node *semaphore = node->target, *first = first_parked(semaphore);
    if (first)
        make_ready(first, 0);
    else
        require(node, ++semaphore->count <= semaphore->number);
    return 0;
}

static int enter_with_permit(struct node *node) {
    return node->result ? node->result : enter(node);
}

static int release_and_return(struct node *node, int result) {
    release(node);
    return result;
}

static int permits(struct node *node) {
    return node->target->count;
}

#define SECONDS .least = 1, .most = 9
#define A_GROUP .call = enter, .body_ended = close_group, .resume = group_result
#define A_TASK .body = IN_TASK, .call = add_task, .resume = enter

/* clang-format off */
const struct rule rules[OPERATION_COUNT] = {
    /*                   steps  weight, places */
    [TIMER] =           {5, 0,  2,  AS_OBJECT},
    [TIMER_START] =     {5, 0,  3,  ANYWHERE, .target = TIMER, SECONDS, .body = IN_CALLBACK,
                         .call = restart_timer, .timer_fired = call_back},
    [TIMER_STOP] =      {5, 0,  1,  ANYWHERE, .target = TIMER, .call = stop_timer},
    [PENDING] =         {5, 6,  4,  ANYWHERE, .call = is_pending},

    [CONTEXT] =         {6, 6,  6,  IN_CONTEXT, .body = IN_CONTEXT, .call = make_context,
                         .resume = enter, .body_ended = leave_context},
    [SWITCH] =          {6, 6,  12, IN_CONTEXT, .target = CONTEXT, .call = switch_context},
    [SWITCH_TO_FIRST] = {6, 6,  3,  IN_CONTEXT, .call = switch_context},
    [LIST] =            {6, 0,  2,  AS_OBJECT},
    [APPEND] =          {6, 6,  8,  ANYWHERE, .target = LIST, .call = append},
    [REMOVE] =          {6, 6,  6,  ANYWHERE, .target = APPEND, .call = remove_link},
    [FRONT] =           {6, 6,  8,  ANYWHERE, .target = LIST, .call = front},

    [SLEEP] =           {7, 0,  20, IN_ANY_TASK, SECONDS, .call = sleep_for,
                         .timer_fired = wake_sleeper},
    [YIELD] =           {7, 0,  5,  IN_ANY_TASK, .call = yield, .resume = checkpoint},
    [PARK] =            {7, 0,  7,  IN_ANY_TASK, .target = LIST, .call = park_on_target},
    [WAKE] =            {7, 0,  5,  ANYWHERE, .target = LIST, .most = 2, .call = wake_first},
    [WAKE_ALL] =        {7, 0,  2,  ANYWHERE, .target = LIST, .most = 2, .call = wake_each},
    [FAIL] =            {7, 0,  6,  IN_ANY_TASK, .least = 1, .most = 2, .call = fail},
    [GROUP] =           {7, 0,  8,  IN_TASK, .body = IN_TASK, A_GROUP},
    [SPAWN] =           {7, 0,  8,  IN_TASK, .target = GROUP, A_TASK,
                         .body_ended = spawned_task_ended},

    [CHECKPOINT] =      {8, 0,  2,  IN_ANY_TASK, .call = checkpoint},
    [WAIT_FOR] =        {8, 0,  10, IN_TASK, SECONDS, .body = IN_FLAT_DEADLINE, .call = wait_for,
                         .body_ended = leave_deadline, .timer_fired = cancel},
    [SOCKETS] =         {8, 0,  2,  AS_OBJECT},
    [SEND] =            {8, 0,  5,  ANYWHERE, .target = SOCKETS, .call = send_byte},
    [RECV] =            {8, 0,  5,  IN_ANY_TASK, .target = SOCKETS, .call = await_byte,
                         .resume = take_byte},

    [START] =           {9, 0,  10, IN_TASK, .target = GROUP, A_TASK,
                         .body_ended = started_task_ended},
    [JOIN] =            {9, 0,  8,  IN_TASK, .target = START, .call = join_task},
    [AS_COMPLETED] =    {9, 0,  8,  IN_TASK, .target = GROUP, .call = await_handle,
                         .resume = collect_handle},
    [GATHER] =          {9, 0,  3,  IN_TASK, .body = IN_GATHER, A_GROUP},
    [GATHER_ALL] =      {9, 0,  2,  IN_TASK, .body = IN_GATHER, A_GROUP},
    [CALL] =            {9, 0,  1,  IN_GATHER, A_TASK, .body_ended = spawned_task_ended},

    [CANCEL] =          {10, 0, 7,  IN_TASK, .target = START, .call = cancel_task},
    [GROUP_CANCEL] =    {10, 0, 3,  IN_TASK, .target = GROUP, .call = cancel_group},
    [UNTIL_READABLE] =  {10, 0, 4,  IN_TASK, .target = SOCKETS, .body = IN_TASK,
                         .call = until_readable, .body_ended = leave_watch},

    [SEMAPHORE] =       {11, 0, 1,  AS_OBJECT, .least = 1, .most = 2, .call = init_semaphore},
    [ACQUIRE] =         {11, 0, 8,  IN_TASK, .target = SEMAPHORE, .call = acquire},
    [RELEASE] =         {11, 0, 8,  IN_TASK, .target = SEMAPHORE, .call = release},
    [WITH] =            {11, 0, 12, IN_TASK, .target = SEMAPHORE, .body = IN_TASK, .call = acquire,
                         .resume = enter_with_permit, .body_ended = release_and_return},
    [PERMITS] =         {11, 0, 3,  IN_TASK, .target = SEMAPHORE, .call = permits},

    [QUEUE] =           {13, 0, 1,  AS_OBJECT, .most = 3},
    [PUT] =             {13, 0, 40, IN_TASK, .target = QUEUE, .call = put_or_get_item},
    [GET] =             {13, 0, 30, IN_TASK, .target = QUEUE, .call = put_or_get_item},
    [TRY_PUT] =         {13, 0, 15, ANYWHERE, .target = QUEUE, .call = try_put_item},
    [TRY_GET] =         {13, 0, 15, ANYWHERE, .target = QUEUE, .call = try_get_item},
    [QUEUE_CLOSE] =     {13, 0, 3,  ANYWHERE, .target = QUEUE, .call = close_queue},
    /* A client is to a listener what a byte is to a socket. */
    [LISTENER] =        {13, 0, 1,  AS_OBJECT},
    [CONNECT] =         {13, 0, 5,  ANYWHERE, .target = LISTENER, .call = send_byte},
    [ACCEPT] =          {13, 0, 5,  IN_TASK, .target = LISTENER, .call = await_byte,
                         .resume = take_byte},
};
/* clang-format on */
