#ifndef RUNTIME_H
#define RUNTIME_H

#include "aw_context.h"
#include "aw_group.h"

struct task {
    aw_context context;
    void *stack;
    aw_fn *fn;
    void *arg, *data;
    int result;
    bool parked, shielded, ended;
    aw_link in_queue, in_all;
    aw_scope own, *innermost;
    aw_group *group;
    aw_task *handle;
};

extern struct task *running;

struct task *create_task(aw_scope *outer, aw_fn *fn, void *arg);
void leave_group(struct task *task);

bool is_cancelled(const aw_scope *scope);
void cancel(aw_scope *scope);
void push_scope(aw_scope *scope);
void pop_scope(void);

#endif
