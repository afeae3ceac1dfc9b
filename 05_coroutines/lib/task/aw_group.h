/* Groups: how tasks start, end and are cancelled. No task outlives its group, so a pointer to a
 * local variable is a safe argument for a task.
 *
 *     aw_group group;
 *     aw_group_open(&group);
 *     aw_spawn(&group, download, &first);
 *     aw_spawn(&group, download, &second);
 *     return aw_group_close(&group);
 *
 * A group's scope is its tasks and the opener's own code between open and close. Once the group is
 * cancelled, every waiting call in that scope returns -ECANCELED. */
#ifndef AW_GROUP_H
#define AW_GROUP_H

#include "aw_signal.h"
#include "aw_task.h"

AW_BEGIN_DECLS

struct aw_fiber;

/* What can be cancelled. Its fields are private. */
typedef struct aw_scope {
    struct aw_scope *outer, *inner; /* the scopes of one task nest */
    struct aw_fiber *owner;
    aw_link children;
    bool cancelled, shielded, is_deadline;
} aw_scope;

/* The caller owns a group and keeps it in place from open to close. Its fields are private. */
typedef struct {
    aw_scope scope;
    aw_link finished; /* started tasks whose results nobody has collected */
    aw_link waiters;  /* woken when a task of the group ends */
    size_t running;   /* started tasks that have not ended */
    int error;
    bool open, reading;
} aw_group;

/* A handle on a task from aw_start. The caller owns it, and keeps it in place until aw_join or
 * aw_as_completed has collected it, or its group is closed. */
typedef struct {
    void *arg;  /* as given to aw_start */
    int result; /* -EINPROGRESS until the task ends */
    /* Private. */
    unsigned canary; /* until it is collected */
    struct aw_fiber *fiber;
    aw_link finished, waiters;
} aw_task;

/* The task that opens a group closes it, innermost first. */
void aw_group_open(aw_group *group);

/* Waits for every task in the group to end, even when cancelled. Returns the first failure that
 * nobody collected; otherwise -ECANCELED if a scope around the group is cancelled; otherwise 0. */
int aw_group_close(aw_group *group);

/* Cancels the group's scope. Does not wait. */
void aw_group_cancel(aw_group *group);

/* Adds fn(arg) to the group as a task, to run once the caller waits. If it fails, the group is
 * cancelled and aw_group_close returns its error. A task that is cancelled before its first turn
 * still runs, so it can release what it was given; only one that cannot get a stack does not.
 * Returns 0 or -ENOMEM, which counts as that task's failure too, so close reports it. */
int aw_spawn(aw_group *group, aw_fn *fn, void *arg);

/* Like aw_spawn, for a task whose result the caller will collect: its failure cancels nothing. */
int aw_start(aw_group *group, aw_task *task, aw_fn *fn, void *arg);

/* Waits for a started task to end and returns its result. Cancelling the wait leaves the task. */
int aw_join(aw_task *task);

/* Cancels one started task, if it has not ended. Does not wait. */
void aw_cancel(aw_task *task);

/* Waits for the next started task to end and returns its handle; NULL when none is left or the
 * caller is cancelled. If the reader stops with a started task uncollected, ended or not,
 * aw_group_close cancels the whole group.
 *
 *     while ((task = aw_as_completed(&group)))
 *         use(task->arg, task->result); */
aw_task *aw_as_completed(aw_group *group);

typedef struct {
    aw_fn *fn;
    void *arg;
    int result;
} aw_call;

/* Runs the calls at once and stores each result. The first failure cancels the rest, and is
 * returned when all have ended. */
int aw_gather(aw_call *calls, size_t n);

/* The same, but a failure cancels nothing: returns 0 unless the caller is cancelled. */
int aw_gather_all(aw_call *calls, size_t n);

/* Runs the calls at once. The first to succeed wins, and the rest are cancelled and joined. Returns
 * 0 with the winner's index in *winner (which may be NULL). Otherwise *winner is n, and it returns
 * -ECANCELED if the caller is cancelled, or the first failure. Each result is stored: a call can
 * succeed in the same turn as the winner, and what it made is then the caller's to release. */
int aw_race(aw_call *calls, size_t n, size_t *winner);

/* The caller owns a deadline and keeps it in place from begin to end. Its fields are private. */
typedef struct {
    aw_scope scope;
    aw_timer timer;
    int reason;
    unsigned canary; /* until its end */
} aw_deadline;

/* A scope that is cancelled after `seconds`; INFINITY means never. It nests with groups and
 * shields, and the task that begins one ends it, on every path.
 *
 *     aw_deadline_begin(&deadline, 5);
 *     int error = aw_recv(fd, buffer, size, &received);
 *     error = aw_deadline_end(&deadline, error);
 *
 * The end returns `error`, but a -ECANCELED that only this deadline caused becomes -ETIMEDOUT. The
 * beginning needs no checking: if it fails (-ENOMEM, or -EINVAL for NaN), the scope starts out
 * cancelled, and the end gives that failure in place of -ETIMEDOUT. */
int aw_deadline_begin(aw_deadline *deadline, double seconds);
int aw_deadline_end(aw_deadline *deadline, int error);

/* Makes an open deadline pass `seconds` from now instead, as an idle timeout does at each message.
 * Any task may call it. One that has passed stays cancelled. It fails as the beginning does. */
int aw_deadline_move(aw_deadline *deadline, double seconds);

/* A scope out of reach of any cancellation around it: for clean-up that has to wait. The caller
 * keeps `shield` in place from begin to end. The end returns `error` as it is. */
void aw_shield_begin(aw_scope *shield);
int aw_shield_end(aw_scope *shield, int error);

/* Each calls fn(arg) in such a scope, on the caller's own stack, and returns what the end does. */
int aw_wait_for(double seconds, aw_fn *fn, void *arg);
int aw_shield(aw_fn *fn, void *arg);

AW_END_DECLS

#endif
