/* Builds random expressions of futures, settles their promises in random order, and compares the
 * result with a plain recursive evaluation of the same expression. */
#include <criterion/criterion.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "allocations.h"
#include "aw_future.h"

enum { DEPTH = 5, WIDTH = 3, MAX_NODES = 364, FIRST_ERROR = 1000 };

typedef struct node {
    enum { KNOWN, PROMISED, THEN, RECOVER, ALL, KINDS } kind;
    int error; /* of a leaf: 0, or a number that no other leaf has */
    size_t count;
    struct node *children[WIDTH];
    void *values[WIDTH];
    aw_promise promise;
    int builds;
} node;

static struct world {
    unsigned seed, random;
    node nodes[MAX_NODES], *unsettled[MAX_NODES];
    size_t node_count, unsettled_count;
    int calls, error;
    void *value;
} world;

static size_t below(size_t limit) {
    return (size_t)rand_r(&world.random) % limit;
}

static node *invent(int depth) {
    node *made = &world.nodes[world.node_count++];
    made->kind = below(depth ? KINDS : THEN);
    if (made->kind < THEN)
        made->error = below(4) ? 0 : -(FIRST_ERROR + (int)world.node_count);
    else
        made->count = made->kind == ALL ? below(WIDTH + 1) : 2;
    for (size_t i = 0; i < made->count; i++)
        made->children[i] = invent(depth - 1);
    return made;
}

/* The model: the value of an expression, or NULL if it fails. */
static void *evaluate(node *at) {
    if (at->kind < THEN)
        return at->error ? NULL : at;
    if (at->kind == ALL) {
        for (size_t i = 0; i < at->count; i++)
            if (!evaluate(at->children[i]))
                return NULL;
        return at->values;
    }
    void *first = evaluate(at->children[0]);
    return (first != NULL) == (at->kind == THEN) ? evaluate(at->children[1]) : first;
}

static bool takes_step(node *at) {
    return (evaluate(at->children[0]) != NULL) == (at->kind == THEN);
}

static bool may_fail_with(node *at, int error) {
    if (at->kind < THEN)
        return at->error == error;
    if (at->kind != ALL)
        return may_fail_with(at->children[takes_step(at)], error);
    for (size_t i = 0; i < at->count; i++)
        if (may_fail_with(at->children[i], error))
            return true;
    return false;
}

/* Criterion reports each assertion that passes to another process, which is slow by the million. */
#define require(condition)                                                                         \
    do {                                                                                           \
        if (!(condition))                                                                          \
            cr_assert_fail("seed %u: %s", world.seed, #condition);                                 \
    } while (0)

static bool memory_ran_out(void) {
    return allocations.fail_until > 0 && allocations.attempts > allocations.fail_from;
}

static aw_future *build(node *at);

static aw_future *on_value(void *arg, void *value) {
    node *at = arg;
    require(memory_ran_out() || value == evaluate(at->children[0]));
    return build(at->children[1]);
}

static aw_future *on_error(void *arg, int error) {
    node *at = arg;
    require(memory_ran_out() || may_fail_with(at->children[0], error));
    return build(at->children[1]);
}

static aw_future *build(node *at) {
    aw_future *futures[WIDTH] = {0};
    require(at->builds++ == 0);
    switch (at->kind) {
    case KNOWN:
        return at->error ? aw_future_failed(at->error) : aw_future_of(at);
    case PROMISED:
        futures[0] = aw_promise_open(&at->promise);
        if (futures[0])
            world.unsettled[world.unsettled_count++] = at;
        return futures[0];
    case THEN:
        return aw_future_then(build(at->children[0]), on_value, at);
    case RECOVER:
        return aw_future_recover(build(at->children[0]), on_error, at);
    default:
        for (size_t i = 0; i < at->count; i++)
            futures[i] = build(at->children[i]);
        return aw_future_all(futures, at->count, at->values);
    }
}

static void settle_one(void) {
    size_t index = below(world.unsettled_count);
    node *at = world.unsettled[index];
    world.unsettled[index] = world.unsettled[--world.unsettled_count];
    aw_promise_settle(&at->promise, at->error, at);
}

static void done(void *arg, int error, void *value) {
    (void)arg;
    require(world.unsettled_count == 0);
    world.calls++;
    world.error = error;
    world.value = value;
}

static node *play(unsigned seed, long fail_from, long fail_until) {
    world = (struct world){.seed = seed, .random = seed};
    allocations = (allocation_counts){.fail_from = fail_from, .fail_until = fail_until};
    node *root = invent(DEPTH);
    aw_future *future = build(root);
    while (world.unsettled_count && below(3) == 0)
        settle_one();
    aw_future_finish(future, done, NULL);
    while (world.unsettled_count)
        settle_one();
    require(world.calls == 1);
    require(allocations.live == 0);
    return root;
}

static void check_steps(node *at, bool reached) {
    require(at->builds == reached);
    for (size_t i = 0; i < at->count; i++) {
        check_steps(at->children[i], reached && (at->kind == ALL || i == 0 || takes_step(at)));
        if (reached && at->kind == ALL)
            require(at->values[i] == evaluate(at->children[i]));
    }
}

TestSuite(properties, .timeout = 60);

Test(properties, random_expressions_agree_with_the_model) {
    for (unsigned seed = 1; seed <= 5000; seed++) {
        node *root = play(seed, 0, 0);
        require(world.value == evaluate(root));
        require(world.value ? world.error == 0 : may_fail_with(root, world.error));
        check_steps(root, true);
    }
}

static bool can_recover(void) {
    for (size_t i = 0; i < world.node_count; i++)
        if (world.nodes[i].kind == RECOVER)
            return true;
    return false;
}

Test(properties, any_allocation_may_fail_without_a_leak_or_a_lost_result) {
    for (unsigned seed = 1; seed <= 500; seed++) {
        node *root = play(seed, 0, 0);
        for (long attempt = allocations.attempts; attempt-- > 0;) {
            play(seed, attempt, attempt + 1);
            require(can_recover() || world.error == -ENOMEM ||
                    (world.error && may_fail_with(root, world.error)));
            play(seed, attempt, LONG_MAX);
            require(can_recover() || world.error != 0);
        }
    }
}
