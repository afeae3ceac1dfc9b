/* A child has three pipes, and blocks when any of them is full or empty. So each gets a task. */
#include "aw_process.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "aw_group.h"
#include "aw_stream.h"
#include "descriptor.h"

enum {
    DEFAULT_MAX_OUTPUT = 256 * 1024 * 1024,
    SPARE_BYTES = 4096, /* output past the limit is read into these, and dropped */
    GRACE_MICROSECONDS = 1000000,
    FIRST_PAUSE_MICROSECONDS = 50,
    LONGEST_PAUSE_MICROSECONDS = 25000,
};

/* One of the child's outputs. */
typedef struct {
    int fd;
    char *text;
    size_t size, capacity, limit;
} capture;

typedef struct {
    const aw_command *command;
    aw_output *output;
    pid_t pid; /* and its group's number */
    bool reaped;
    int input;
    capture captures[2];
    int timer;
    int kill_switch[2];
} child;

static int spawn(child *self, const int child_ends[3]) {
    const aw_command *command = self->command;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = 0;
    for (int fd = 0; fd < 3 && !error; fd++)
        error = posix_spawn_file_actions_adddup2(&actions, child_ends[fd], fd);
    if (!error && command->directory)
        error = posix_spawn_file_actions_addchdir_np(&actions, command->directory);

    /* A program expects no signal to be blocked, and SIGPIPE to end it. */
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETPGROUP);
    if (!error)
        error =
            posix_spawnp(&self->pid, command->argv[0], &actions, &attributes,
                         (char **)command->argv, command->env ? (char **)command->env : environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return -error;
}

/* When one end of a pipe closes, the kernel signals the owner of the other (O_ASYNC in fcntl(2)).
 * We hold both ends, so however this process ends, `group` gets SIGKILL. 0 disarms it. */
static void arm_kill_switch(const child *self, pid_t group) {
    for (int i = 0; i < 2; i++) {
        fcntl(self->kill_switch[i], F_SETOWN, -group);
        fcntl(self->kill_switch[i], F_SETSIG, SIGKILL);
        fcntl(self->kill_switch[i], F_SETFL, group ? O_ASYNC : 0);
    }
}

static int start(child *self) {
    /* With SIGCHLD ignored, which a program can inherit, the kernel would discard the status. */
    struct sigaction action;
    if (sigaction(SIGCHLD, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
        signal(SIGCHLD, SIG_DFL);

    int child_ends[3] = {-1, -1, -1}, error = 0;
    int *our_ends[3] = {&self->input, &self->captures[0].fd, &self->captures[1].fd};
    for (int fd = 0; fd < 3 && !error; fd++) {
        int ends[2] = {-1, -1};
        error = pipe2(ends, O_CLOEXEC) < 0 ? -errno : 0;
        child_ends[fd] = ends[fd != STDIN_FILENO];
        *our_ends[fd] = ends[fd == STDIN_FILENO];
        aw_descriptor_forget(*our_ends[fd]);
    }
    if (!error && (pipe2(self->kill_switch, O_CLOEXEC) < 0 ||
                   (self->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)) < 0))
        error = -errno;

    sigset_t all, before; /* a signal must not end us between these two steps */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (!error && !(error = spawn(self, child_ends)))
        arm_kill_switch(self, self->pid);
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    for (int fd = 0; fd < 3; fd++)
        aw_close(child_ends[fd]);
    return error;
}

static int feed(void *arg) {
    child *self = arg;
    int error = aw_write(self->input, self->command->input, self->command->input_size, NULL);
    aw_close(self->input);
    self->input = -1;
    return error == -EPIPE ? 0 : error; /* a child need not read it all */
}

static int read_some(capture *self, size_t *received) {
    *received = 0;
    if (self->capacity - self->size < SPARE_BYTES) {
        size_t capacity = MIN(2 * self->capacity, self->limit) + SPARE_BYTES;
        char *grown = realloc(self->text, capacity + 1);
        if (!grown)
            return -ENOMEM;
        self->text = grown;
        self->capacity = capacity;
    }
    int error = aw_read(self->fd, self->text + self->size, self->capacity - self->size, received);
    if (self->size + *received > self->limit)
        error = -EFBIG;
    self->size = MIN(self->size + *received, self->limit);
    self->text[self->size] = '\0';
    return error;
}

static int collect(void *arg) {
    size_t received;
    int error;
    while (!(error = read_some(arg, &received)) && received > 0)
        continue;
    return error;
}

/* A child that is cleaning up must not block on a full pipe, even past the limit. */
static int keep_collecting(void *arg) {
    while (collect(arg) == -EFBIG)
        continue;
    return 0;
}

/* Takes what the pipe holds now. Its end may never come: a writer may have left the group. */
static void collect_rest(capture *self) {
    int left = 0;
    ioctl(self->fd, FIONREAD, &left);
    for (size_t received; left > 0 && read_some(self, &received) == 0 && received > 0;)
        left -= (int)received;
}

/* Reaps it, if so. */
static bool has_exited(child *self) {
    int status;
    pid_t found = self->reaped ? 0 : waitpid(self->pid, &status, WNOHANG);
    if (found > 0) {
        aw_output *output = self->output;
        output->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        output->status = output->signal ? 128 + output->signal : WEXITSTATUS(status);
    }
    return self->reaped |= found != 0;
}

static bool group_has_exited(child *self) {
    return has_exited(self) && kill(-self->pid, 0) < 0;
}

/* Nothing tells us when a process group is empty, so we ask, less and less often. It is seldom for
 * long: a child's outputs end as it exits. The timer keeps real time, even on a virtual clock. */
static int poll_until(bool (*done)(child *), child *self, int64_t microseconds) {
    int error = 0;
    for (long pause = FIRST_PAUSE_MICROSECONDS; !error && !done(self);
         pause = MIN(2 * pause, LONGEST_PAUSE_MICROSECONDS)) {
        if ((microseconds -= pause) < 0)
            return -ETIMEDOUT;
        timerfd_settime(self->timer, 0, &(struct itimerspec){.it_value.tv_nsec = pause * 1000},
                        NULL);
        error = aw_wait_ready(self->timer, AW_READ);
    }
    return error;
}

static int communicate(child *self) {
    aw_group group;
    aw_group_open(&group);
    aw_spawn(&group, feed, self);
    aw_call calls[] = {{collect, &self->captures[0], 0}, {collect, &self->captures[1], 0}};
    int error = aw_gather(calls, 2);
    if (!error)
        error = poll_until(has_exited, self, INT64_MAX);
    aw_group_cancel(&group); /* a descendant may hold the input open, and never read it */
    int failure = aw_group_close(&group);
    return error == -ECANCELED ? failure : error;
}

/* A number cannot be reused while its process is unreaped or its group has members, so these
 * signals reach no stranger. */
static int terminate(void *arg) {
    child *self = arg;
    kill(-self->pid, SIGTERM);
    kill(-self->pid, SIGCONT); /* one that tried to read the terminal is stopped */
    aw_group group;
    aw_task readers[2];
    aw_group_open(&group);
    for (int i = 0; i < 2; i++)
        aw_start(&group, &readers[i], keep_collecting, &self->captures[i]);
    if (poll_until(group_has_exited, self, GRACE_MICROSECONDS))
        kill(-self->pid, SIGKILL);
    if (!self->reaped)
        kill(self->pid, SIGKILL); /* in case it has left the group */
    if (poll_until(has_exited, self, INT64_MAX))
        waitpid(self->pid, NULL, 0);
    aw_group_cancel(&group);
    aw_group_close(&group);
    for (int i = 0; i < 2; i++)
        collect_rest(&self->captures[i]);
    return 0;
}

static int supervise(child *self) {
    aw_loop_pin_clock(aw_current_loop()); /* the child takes real time */
    int error = communicate(self);
    if (error)
        aw_shield(terminate, self);
    aw_loop_unpin_clock(aw_current_loop());
    arm_kill_switch(self, 0);
    return error || self->output->status >= 0 ? error : -ECHILD; /* somebody else has reaped it */
}

int aw_run_process(const aw_command *command, aw_output *output) {
    *output = (aw_output){.status = -1};
    size_t limit = command->max_output ? command->max_output : DEFAULT_MAX_OUTPUT;
    capture empty = {.fd = -1, .limit = MIN(limit, SIZE_MAX / 2)};
    child self = {command,     output,
                  .input = -1, .captures = {empty, empty},
                  .timer = -1, .kill_switch = {-1, -1}};
    int error = command->argv && command->argv[0] ? aw_checkpoint() : -EINVAL;
    if (!error)
        error = start(&self);
    if (!error)
        error = supervise(&self);
    aw_close(self.input);
    aw_close(self.timer);
    for (int i = 0; i < 2; i++) {
        aw_close(self.captures[i].fd);
        aw_close(self.kill_switch[i]);
    }
    output->out = self.captures[0].text;
    output->out_size = self.captures[0].size;
    output->err = self.captures[1].text;
    output->err_size = self.captures[1].size;
    return error;
}
