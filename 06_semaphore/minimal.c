// Stage 06: stage 05 and a semaphore, which keeps all but a few fetches waiting their turn.
// Results print as they finish, or with --gather before HOST, in order at the end.
//
//     cc minimal.c -o minimal && ./minimal HOST PORT PATH...

// This keeps to POSIX, but for ucontext, which POSIX dropped in 2008. glibc still has it.
// With musl, install libucontext and add -lucontext.
#define _XOPEN_SOURCE 700

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <ucontext.h>
#include <unistd.h>

enum { MAX_FETCHES = 1000, MAX_IN_FLIGHT = 5 };

// The event loop. It knows descriptors and callbacks, and nothing of HTTP.

enum event { READABLE, WRITABLE };

static struct watcher {
    enum event event;
    void (*callback)(void *arg);
    void *arg;
} watchers[FD_SETSIZE];
static int watching;

// Has the loop call callback(arg), once, when fd is ready.
static void watch(int fd, enum event event, void (*callback)(void *arg), void *arg) {
    watchers[fd] = (struct watcher){event, callback, arg};
    watching++;
}

static void turn_loop(void) {
    fd_set ready[2]; // select overwrites the sets, so each turn fills them anew
    FD_ZERO(&ready[READABLE]);
    FD_ZERO(&ready[WRITABLE]);
    for (int fd = 0; fd < FD_SETSIZE; fd++)
        if (watchers[fd].callback)
            FD_SET(fd, &ready[watchers[fd].event]);
    if (select(FD_SETSIZE, &ready[READABLE], &ready[WRITABLE], NULL, NULL) < 0) {
        perror("select");
        exit(1);
    }
    for (int fd = 0; fd < FD_SETSIZE; fd++) {
        struct watcher watcher = watchers[fd];
        if (!watcher.callback || !FD_ISSET(fd, &ready[watcher.event]))
            continue;
        watchers[fd].callback = NULL; // first, for the callback may watch fd again
        watching--;
        watcher.callback(watcher.arg);
    }
}

// Tasks. Each has a stack of its own, so it can stop in the middle of any call and go on later.

struct queue {
    struct task *first, *last;
};

struct task {
    int (*function)(void *arg);
    void *arg;
    int result;
    bool parked;
    struct task *parent, *next; // next in its queue: a task is in at most one
    struct queue finished;      // children that as_completed has yet to hand over
    ucontext_t context;         // the registers, saved while the task is not running
    char stack[64 * 1024];
};

static ucontext_t scheduler;
static struct task *current;
static struct queue runnable;

static void push(struct queue *queue, struct task *task) {
    task->next = NULL;
    if (queue->first)
        queue->last->next = task;
    else
        queue->first = task;
    queue->last = task;
}

static struct task *pop(struct queue *queue) {
    struct task *task = queue->first;
    if (task)
        queue->first = task->next;
    return task;
}

// Returns only after somebody has called wake. Meanwhile the other tasks run.
static void park(void) {
    current->parked = true;
    swapcontext(&current->context, &scheduler);
}

static void wake(void *arg) {
    struct task *task = arg;
    if (task->parked)
        push(&runnable, task);
    task->parked = false;
}

static void task_main(void) {
    current->result = current->function(current->arg);
    if (current->parent) {
        push(&current->parent->finished, current);
        wake(current->parent);
    }
}

static void spawn(struct task *task, int (*function)(void *arg), void *arg) {
    task->function = function;
    task->arg = arg;
    task->parent = current;
    getcontext(&task->context);
    task->context.uc_stack = (stack_t){.ss_sp = task->stack, .ss_size = sizeof task->stack};
    task->context.uc_link = &scheduler; // where to go when task_main returns
    makecontext(&task->context, task_main, 0);
    push(&runnable, task);
}

static void run(int (*function)(void *arg), void *arg) {
    static struct task first;
    spawn(&first, function, arg);
    while (runnable.first || watching > 0) {
        current = pop(&runnable);
        if (current)
            swapcontext(&scheduler, &current->context);
        else
            turn_loop();
    }
}

// Waits for the next child to finish, whichever that is.
static struct task *as_completed(void) {
    while (!current->finished.first)
        park();
    return pop(&current->finished);
}

// Waits for all `count` children. Each leaves its result in its own task.
static void gather(int count) {
    while (count-- > 0)
        as_completed();
}

// A semaphore: so many permits, and a queue of the tasks that came when none was left.

struct semaphore {
    int permits;
    struct queue waiters;
};

static void acquire(struct semaphore *semaphore) {
    if (semaphore->permits > 0) {
        semaphore->permits--;
    } else {
        push(&semaphore->waiters, current);
        park(); // whoever wakes us hands us a permit
    }
}

// The permit goes straight to the task that has waited longest, so no newcomer can snatch it.
static void release(struct semaphore *semaphore) {
    if (semaphore->waiters.first)
        wake(pop(&semaphore->waiters));
    else
        semaphore->permits++;
}

// Stage 01's three calls that wait. These stop one task where those stopped the whole program.

static void await_ready(int fd, enum event event) {
    watch(fd, event, wake, current);
    park();
}

static int await_connect(int fd, const struct sockaddr *address, socklen_t size) {
    if (connect(fd, address, size) < 0 && errno != EINPROGRESS)
        return -1;
    await_ready(fd, WRITABLE);
    int error = 0; // the socket remembers how its connect ended
    getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
    errno = error;
    return error ? -1 : 0;
}

static ssize_t await_send(int fd, const void *data, size_t size, int flags) {
    for (;;) {
        await_ready(fd, WRITABLE);
        ssize_t sent = send(fd, data, size, flags);
        if (sent >= 0 || errno != EAGAIN)
            return sent;
    }
}

static ssize_t await_recv(int fd, void *buffer, size_t size, int flags) {
    for (;;) {
        await_ready(fd, READABLE);
        ssize_t received = recv(fd, buffer, size, flags);
        if (received >= 0 || errno != EAGAIN)
            return received;
    }
}

// Fetching.

struct fetch {
    const char *path;
    char request[2048];
    char reply[256]; // only its beginning
};

static const char *host, *port;
static struct addrinfo *server;
static int failures;
static bool in_order;

// Like every function here that can fail, returns 0 or a negative errno.
static int write_request(struct fetch *fetch) {
    size_t length = snprintf(fetch->request, sizeof fetch->request,
                             "GET %s HTTP/1.0\r\nHost: %s:%s\r\n\r\n", fetch->path, host, port);
    return length >= sizeof fetch->request || strpbrk(fetch->path, " \r\n") ? -EINVAL : 0;
}

static void keep_reply(struct fetch *fetch, const char *piece, int size) {
    size_t kept = strlen(fetch->reply);
    snprintf(fetch->reply + kept, sizeof fetch->reply - kept, "%.*s", size, piece);
}

static void report(const struct fetch *fetch, int error) {
    char status[80]; // [ -~] stops at the line's end, and at anything else that is not printable
    if (!error && strchr(fetch->reply, '\n') &&
        sscanf(fetch->reply, "HTTP/%79[ -~]", status) == 1) {
        printf("%s: HTTP/%s\n", fetch->path, status);
    } else {
        fprintf(stderr, "%s: %s\n", fetch->path, error ? strerror(-error) : "no status line");
        failures++;
    }
}

static int download(int fd, struct fetch *fetch) {
    if (await_connect(fd, server->ai_addr, server->ai_addrlen) < 0)
        return -errno;
    for (const char *unsent = fetch->request; *unsent;) { // send may take only a part
        ssize_t size = await_send(fd, unsent, strlen(unsent), MSG_NOSIGNAL);
        if (size < 0)
            return -errno;
        unsent += size;
    }
    for (;;) { // the reply comes in pieces, and ends when the server closes
        char piece[4096];
        ssize_t size = await_recv(fd, piece, sizeof piece, 0);
        if (size <= 0)
            return size < 0 ? -errno : 0;
        keep_reply(fetch, piece, size);
    }
}

static int fetch_one(void *arg) {
    struct fetch *fetch = arg;
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd < 0)
        return -errno;
    fcntl(fd, F_SETFL, O_NONBLOCK);
    int error = fd >= FD_SETSIZE ? -EMFILE : write_request(fetch);
    if (!error)
        error = download(fd, fetch);
    close(fd);
    return error;
}

static int fetch_politely(void *arg) {
    static struct semaphore in_flight = {.permits = MAX_IN_FLIGHT};
    acquire(&in_flight);
    int error = fetch_one(arg);
    release(&in_flight);
    return error;
}

static int fetch_all(void *arg) {
    static struct fetch fetches[MAX_FETCHES];
    static struct task tasks[MAX_FETCHES];
    int count = 0;
    for (char **paths = arg; paths[count]; count++) {
        fetches[count].path = paths[count];
        spawn(&tasks[count], fetch_politely, &fetches[count]);
    }
    if (in_order)
        gather(count);
    for (int i = 0; i < count; i++) {
        struct task *task = in_order ? &tasks[i] : as_completed();
        report(task->arg, task->result);
    }
    return 0;
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "--gather") == 0) {
        in_order = true;
        argc--;
        argv++;
    }
    if (argc < 4 || strtol(argv[2], NULL, 10) > 65535) {
        fputs("usage: minimal [--gather] HOST PORT PATH...\n", stderr);
        return 2;
    }
    host = argv[1];
    port = argv[2];
    if (argc - 3 > MAX_FETCHES) {
        fprintf(stderr, "too many paths: at most %d\n", MAX_FETCHES);
        return 2;
    }
    struct addrinfo wanted = {.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
    int error = getaddrinfo(host, port, &wanted, &server);
    if (error) {
        fprintf(stderr, "%s port %s: %s\n", host, port, gai_strerror(error));
        return 1;
    }
    run(fetch_all, argv + 3);
    freeaddrinfo(server);
    return failures > 0;
}
