/* Runs a command under limits on time, memory and processes, and leaves none of it running.
 *
 *     limit SECONDS MEGABYTES COMMAND...
 *
 * Exits as the command did, or with 124 after saying which limit it passed. ulimit cannot do this
 * job: sanitizers reserve terabytes of addresses, and root is exempt from the limit on processes.
 * So this polls /proc. It stops accidents, and is no sandbox. */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "descendants.h"

enum { MAX_PROCESSES = 200, MAX_FILE_BYTES = 256 << 20, POLL_NANOSECONDS = 100000000 };

struct usage {
    long processes, resident_kib;
};

/* A signal to a group also reaches the children that are being forked just then. */
static void kill_group(const struct thread *thread, void *unused) {
    (void)unused;
    pid_t group = getpgid(thread->process);
    if (group > 1 && group != getpgrp())
        kill(-group, SIGKILL);
}

static void add_process(const struct thread *thread, void *arg) {
    struct usage *usage = arg;
    if (thread->id != thread->process)
        return;
    usage->resident_kib += thread->resident_kib;
    if (++usage->processes > MAX_PROCESSES) /* at once, or the count might never end */
        kill_group(thread, NULL);
}

static pid_t start(char **command) {
    pid_t child = fork();
    if (child < 0)
        err(2, "cannot fork");
    if (child > 0)
        return child;
    setsid();
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGINT, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){MAX_FILE_BYTES, MAX_FILE_BYTES});
    execvp(command[0], command);
    err(2, "cannot run %s", command[0]);
}

static long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec;
}

/* Returns the status to exit with. */
static int watch(pid_t child, long seconds, long megabytes, const sigset_t *signals) {
    for (long start_time = now();;) {
        int number = sigtimedwait(signals, NULL, &(struct timespec){.tv_nsec = POLL_NANOSECONDS});
        if (number > 0 && number != SIGCHLD)
            return 128 + number;
        int status;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
            if (ended == child)
                return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);

        struct usage usage = {0};
        for_each_thread(getpid(), add_process, &usage);
        if (usage.processes > MAX_PROCESSES)
            printf("It was stopped: it started more than %d processes.\n", MAX_PROCESSES);
        else if (usage.resident_kib / 1024 > megabytes)
            printf("It was stopped: it used more than %ld MB of memory.\n", megabytes);
        else if (now() - start_time > seconds)
            printf("It was stopped: it was still running after %ld seconds.\n", seconds);
        else
            continue;
        return 124;
    }
}

int main(int argc, char **argv) {
    if (argc < 4)
        errx(2, "usage: limit SECONDS MEGABYTES COMMAND...");
    sigset_t signals;
    sigemptyset(&signals);
    for (const int *number = (int[]){SIGCHLD, SIGINT, SIGTERM, SIGHUP, 0}; *number; number++)
        sigaddset(&signals, *number);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* orphans become our children, and so stay in sight */

    pid_t child = start(argv + 3);
    int status = watch(child, strtol(argv[1], NULL, 10), strtol(argv[2], NULL, 10), &signals);
    kill(-child, SIGKILL);
    while (waitpid(-1, NULL, WNOHANG) >= 0)
        for_each_thread(getpid(), kill_group, NULL);
    return status;
}
