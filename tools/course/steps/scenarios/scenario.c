#include "model.h"

int next_in_body(const struct scenario *scenario, int parent, int after) {
    for (int i = after + 1; i < scenario->count; i++)
        if (scenario->statements[i].parent == parent)
            return i;
    return 0;
}

int function_of(const struct scenario *scenario, int index) {
    int parent = scenario->statements[index].parent;
    return scenario->statements[parent].operation == GROUP ? function_of(scenario, parent) : parent;
}

enum place place_in(const struct scenario *scenario, int index) {
    if (index == 0)
        return scenario->step < 7 ? IN_CONTEXT : IN_TASK;
    enum place place = rules[scenario->statements[index].operation].body;
    return place == IN_FLAT_DEADLINE && scenario->step >= 10 ? IN_TASK : place;
}

void log_add(struct log *log, struct event event) {
    if (log->count < MAX_EVENTS) /* a wrong runtime may run something twice */
        log->events[log->count++] = event;
}
