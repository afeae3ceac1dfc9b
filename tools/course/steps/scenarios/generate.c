/* Making scenarios, and making them smaller. */
#include <stdlib.h>

#include "model.h"

enum { MAX_DEPTH = 5 };

static unsigned random_state;
static int weights[OPERATION_COUNT]; /* for this scenario */

static int draw(int least, int most) {
    return least + rand_r(&random_state) % (most - least + 1);
}

/* Takes out a statement, and all that refer to it. Its body goes too, or else takes its place. */
static void remove_statement(struct scenario *scenario, int index, bool keep_body) {
    int moved_to[MAX_STATEMENTS] = {0}, count = 1; /* -1 for one that has gone */
    int grandparent = scenario->statements[index].parent;
    for (int i = 1; i < scenario->count; i++) {
        struct statement statement = scenario->statements[i];
        if (keep_body && statement.parent == index)
            statement.parent = grandparent;
        statement.parent = moved_to[statement.parent];
        statement.target = moved_to[statement.target];
        bool goes = i == index || statement.parent < 0 || statement.target < 0;
        moved_to[i] = goes ? -1 : count;
        if (!goes)
            scenario->statements[count++] = statement;
    }
    scenario->count = count;
}

/* Random statements are often misplaced, or wait for ever. The model says which to drop. */
static void repair(struct scenario *scenario) {
    static const struct log any_order;
    struct log expected;
    for (int culprit; (culprit = predict(scenario, &any_order, &expected));)
        remove_statement(scenario, culprit, false);
}

/* An earlier statement of that kind, or 0. Recent ones are likelier, and a group is one that is
 * around `parent`'s body. */
static int draw_target(const struct scenario *scenario, enum operation kind, int parent) {
    int target = 0;
    for (int i = kind == GROUP ? parent : scenario->count - 1; i > 0;
         i = kind == GROUP ? scenario->statements[i].parent : i - 1) {
        if (scenario->statements[i].operation != kind)
            continue;
        target = i;
        if (draw(0, kind == TIMER ? 5 : 1) == 0 || (kind == GROUP && draw(0, 1)))
            break;
    }
    return target;
}

static int add(struct scenario *scenario, enum operation operation, int parent, int target) {
    int least = rules[operation].least, most = rules[operation].most;
    int number = draw(least, draw(least, most)); /* small ones are likelier, and so are ties */
    scenario->statements[scenario->count] = (struct statement){operation, parent, target, number};
    return scenario->count++;
}

/* FIRST if none suits. */
static enum operation draw_operation(enum place place, bool with_body, bool only_tasks) {
    enum operation chosen = FIRST;
    int total = 0;
    for (enum operation operation = FIRST; operation < OPERATION_COUNT; operation++) {
        const struct rule *rule = &rules[operation];
        if (!weights[operation] || !(rule->places & place) || (rule->body && !with_body) ||
            (only_tasks && operation != SPAWN && operation != START))
            continue;
        total += weights[operation];
        if (draw(1, total) <= weights[operation])
            chosen = operation;
    }
    return chosen;
}

static void add_body(struct scenario *scenario, int parent, int depth) {
    bool is_group = scenario->statements[parent].operation == GROUP;
    int tasks = is_group ? draw(1, 4) : 0;
    int length = tasks + (parent == 0 && scenario->step < 7 ? 20 : draw(1, is_group ? 7 : 4));
    for (int i = 0; i < length && scenario->count < MAX_STATEMENTS; i++) {
        enum operation operation = draw_operation(
            place_in(scenario, parent), draw(1, MAX_DEPTH) >= depth || i < tasks, i < tasks);
        if (parent == 0 && i == 0 && scenario->step >= 7)
            operation = GROUP; /* little can go wrong with only one task */
        enum operation kind = rules[operation].target;
        int target = kind == FIRST ? 0 : draw_target(scenario, kind, parent);
        if (operation == FIRST || (kind != FIRST && !target))
            continue;
        int index = add(scenario, operation, parent, target);
        if (rules[operation].body)
            add_body(scenario, index, depth + 1);
        if (operation == FAIL)
            break;
    }
}

/* Each scenario leaves out some calls, so that the others meet more often. */
void generate(struct scenario *scenario, int step, unsigned seed) {
    random_state = seed * 2654435761U;
    *scenario = (struct scenario){.step = step, .count = 1};
    for (enum operation operation = FIRST; operation < OPERATION_COUNT; operation++) {
        const struct rule *rule = &rules[operation];
        bool exists = step >= rule->first_step && (!rule->last_step || step <= rule->last_step);
        bool wanted = rule->first_step == step || rule->places == IN_GATHER || operation == SPAWN ||
                      operation == SLEEP || draw(0, 2);
        weights[operation] = exists && wanted ? rule->weight : 0;
        if (rule->target != FIRST && !weights[rule->target] && rule->target != GROUP)
            weights[operation] = 0;
        if (weights[operation] && rule->places == AS_OBJECT)
            for (int i = draw(1, step == 5 ? 12 : rule->weight); i > 0; i--)
                add(scenario, operation, 0, 0);
    }
    add_body(scenario, 0, 1);
    repair(scenario);
}

/* Keeps `candidate` if it fails too. */
static bool improve(struct scenario *scenario, struct scenario candidate,
                    bool (*fails)(const struct scenario *)) {
    repair(&candidate);
    if (!fails(&candidate))
        return false;
    *scenario = candidate;
    return true;
}

static bool try_removing(struct scenario *scenario, int index, bool keep_body,
                         bool (*fails)(const struct scenario *)) {
    struct scenario candidate = *scenario;
    remove_statement(&candidate, index, keep_body);
    return improve(scenario, candidate, fails);
}

static bool try_smaller_number(struct scenario *scenario, int index,
                               bool (*fails)(const struct scenario *)) {
    struct statement statement = scenario->statements[index];
    for (int number = rules[statement.operation].least; number < statement.number; number++) {
        struct scenario candidate = *scenario;
        candidate.statements[index].number = number;
        if (improve(scenario, candidate, fails))
            return true;
    }
    return false;
}

void shrink(struct scenario *scenario, bool (*fails)(const struct scenario *)) {
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = 1; i < scenario->count; i++) {
            while (i < scenario->count &&
                   (try_removing(scenario, i, false, fails) ||
                    (next_in_body(scenario, i, i) && try_removing(scenario, i, true, fails))))
                changed = true;
        }
        for (int i = 1; !changed && i < scenario->count; i++)
            changed = try_smaller_number(scenario, i, fails);
    }
}
