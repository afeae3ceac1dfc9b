/* The scheduler behind 05_coroutines/exercises/tasks.h. It is built to catch mistakes, not to be
 * quick: a deadlock, or a task that outlives its parent, fails the test with an explanation. */

#include "tasks.h"
#include "helpers.h"

#include <sys/mman.h>
#include <ucontext.h>

enum { MAX_TASKS = 128, STACK_SIZE = 256 * 1024 };

struct task {
    int (*function)(void *arg);
    void *arg;
    int result, children, fd, alarm; /* fd and alarm are -1 unless it waits for one */
    long ticket;                     /* the lowest ticket runs next; 0 if it cannot run */
    int park_result;
    bool parked, joining, cancelled;
    struct task *parent, *next;
    struct queue *queue, finished;
    ucontext_t context;
};

static struct task tasks[MAX_TASKS];
static int task_count;
static long tickets;
static ucontext_t scheduler;
struct task *current;
int now;

void push(struct queue *queue, struct task *task) {
    REQUIRE(!task->queue, "expected a task to be in one queue, once, but it was pushed again.\n"
                          "Whoever wakes a waiter should pop it.");
    struct task **end = &queue->first;
    while (*end)
        end = &(*end)->next;
    *end = task;
    task->next = NULL;
    task->queue = queue;
}

void withdraw(struct queue *queue, struct task *task) {
    for (struct task **link = &queue->first; *link; link = &(*link)->next) {
        if (*link == task) {
            *link = task->next;
            task->queue = NULL;
            return;
        }
    }
}

struct task *pop(struct queue *queue) {
    struct task *task = queue->first;
    withdraw(queue, task);
    return task;
}

int park(void) {
    if (current->cancelled)
        return -ECANCELED;
    current->parked = true;
    current->park_result = 0;
    swapcontext(&current->context, &scheduler);
    return current->park_result;
}

bool wake(struct task *task) {
    REQUIRE(task, "expected a task to wake, but got NULL.\n"
                  "pop returns NULL when nobody is waiting.");
    if (!task->parked)
        return false;
    task->parked = false;
    task->ticket = ++tickets;
    return true;
}

void cancel(struct task *task) {
    task->cancelled = true;
    if (wake(task))
        task->park_result = -ECANCELED;
}

int await_readable(int fd) {
    current->fd = fd;
    int error = park();
    current->fd = -1;
    return error;
}

int sleep_ticks(int ticks) {
    current->alarm = now + ticks;
    int error = park();
    current->alarm = -1;
    return error;
}

struct task *as_completed(void) {
    REQUIRE(current->children > 0, "expected one as_completed for each spawn, but got more.\n"
                                   "With no child left, it would wait for ever.");
    current->joining = !current->finished.first;
    if (current->joining)
        swapcontext(&current->context, &scheduler);
    current->children--;
    return pop(&current->finished);
}

int result_of(const struct task *task) {
    return task->result;
}

static void task_main(void) {
    current->result = current->function(current->arg);
    REQUIRE(current->children == 0,
            "expected every child to be joined, but a task returned with %d left.\n"
            "Call as_completed once for each spawn, also after a cancel.",
            current->children);
    REQUIRE(!current->queue, "expected a finished task to be in no queue, but it still is.\n"
                             "A waiter that gives up must withdraw.");
    struct task *parent = current->parent;
    if (parent) {
        push(&parent->finished, current);
        if (parent->joining)
            parent->ticket = ++tickets;
        parent->joining = false;
    }
    current->function = NULL;
}

struct task *spawn(int (*function)(void *arg), void *arg) {
    REQUIRE(task_count < MAX_TASKS, "expected at most %d tasks in a test.", MAX_TASKS);
    struct task *task = &tasks[task_count++];
    task->function = function;
    task->arg = arg;
    task->fd = task->alarm = -1;
    task->ticket = ++tickets;
    task->parent = current;
    if (current)
        current->children++;
    /* LeakSanitizer does not search this memory, so a pointer left on a dead stack hides no leak.
     */
    void *stack =
        mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(stack != MAP_FAILED, "cannot map a stack");
    getcontext(&task->context);
    task->context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
    task->context.uc_link = &scheduler;
    makecontext(&task->context, task_main, 0);
    return task;
}

static struct task *next_to_run(void) {
    struct task *next = NULL;
    for (struct task *task = tasks; task < tasks + task_count; task++)
        if (task->ticket && (!next || task->ticket < next->ticket))
            next = task;
    return next;
}

static void wake_waiters(void) {
    bool sleepers = false;
    for (struct task *task = tasks; task < tasks + task_count; task++) {
        sleepers |= task->alarm >= 0;
        if (task->alarm == now || (task->fd >= 0 && is_ready(task->fd, POLLIN)))
            wake(task);
    }
    if (next_to_run())
        return;
    REQUIRE(sleepers,
            "expected every task to finish, but they are deadlocked at tick %d:\n"
            "each one left is waiting, so none can wake another. A wake is missing.",
            now);
    now++;
}

void run(int (*function)(void *arg), void *arg) {
    struct task *first = spawn(function, arg);
    while (first->function) {
        current = next_to_run();
        if (current) {
            current->ticket = 0;
            swapcontext(&scheduler, &current->context);
        } else {
            wake_waiters();
        }
    }
    current = NULL;
}
