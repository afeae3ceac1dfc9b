/* Tells a hang from a slow machine. It is a process of its own, and not even a child, so the
 * program has no extra thread, and no call of its is interrupted until the verdict.
 *
 * Only the program's own time counts against it: CPU time, and time asleep. Neither counts while a
 * peer wants a processor, since the program may be waiting for that peer. Nor does a sleep that
 * its own timeout will soon end. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../support/descendants.h"
#include "internal.h"

static const double TICK = 0.1; /* seconds */
/* How many times the limit a program gets if it keeps moving bytes or making tasks. */
enum { ENDLESS_FACTOR = 5 };
/* A check may sleep for a good while between signs of life, but computes only for milliseconds. */
enum { CPU_WEIGHT = 2 };

struct sample {
    pid_t program;
    char state;
    bool peer_is_busy;
};

static void look_at(const struct thread *thread, void *arg) {
    struct sample *sample = arg;
    if (thread->id == sample->program)
        sample->state = thread->state;
    else if (thread->id != getpid() && !strchr("SZX", thread->state))
        sample->peer_is_busy = true;
}

static enum verdict judge(pid_t program, pid_t peers, double limit) {
    clockid_t clock;
    if (clock_getcpuclockid(program, &clock))
        return NO_VERDICT;
    struct pulse seen = *monitor_pulse;
    double cpu_before = 0, asleep = 0, spinning = 0, total = 0;
    for (;;) {
        usleep(TICK * 1e6);
        struct sample sample = {.program = program};
        for_each_thread(peers, look_at, &sample);
        struct timespec time;
        if (clock_gettime(clock, &time) < 0 || sample.state == 'Z' || monitor_pulse->ending)
            return NO_VERDICT;
        double cpu = time.tv_sec + time.tv_nsec / 1e9, used = cpu - cpu_before;
        used = used < 2 * TICK ? used : 2 * TICK; /* a virtual machine may have been paused */
        double slept = sample.state == 'S' && !sample.peer_is_busy && used < TICK ? TICK - used : 0;
        cpu_before = cpu;
        struct pulse pulse = *monitor_pulse;
        bool is_due = pulse.timeout > 0 && pulse.timeout < ENDLESS_FACTOR * limit;
        asleep += is_due ? 0 : slept;
        spinning += sample.peer_is_busy ? 0 : CPU_WEIGHT * used;
        total += used + slept;

        if (pulse.events != seen.events)
            asleep = spinning = 0;
        if (pulse.milestones != seen.milestones)
            total = 0;
        seen = pulse;
        if (asleep + spinning >= limit)
            return asleep > spinning ? ASLEEP : SPINNING;
        if (total >= ENDLESS_FACTOR * limit)
            return ENDLESS;
    }
}

__attribute__((constructor)) void monitor_watch(void) {
    const char *seconds = getenv("MONITOR_HANG_SECONDS"), *peers = getenv("MONITOR_PEERS");
    double limit = seconds ? strtod(seconds, NULL) : 0;
    if (limit <= 0)
        return;
    pid_t program = getpid(), root = peers && strcmp(peers, "parent") == 0 ? getppid() : program;
    void *shared = mmap(NULL, sizeof *monitor_pulse, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        abort();
    monitor_pulse = shared;
    pid_t child = fork();
    if (child != 0) {
        waitpid(child, NULL, 0);
        return;
    }
    signal(SIGINT, SIG_IGN); /* a program can hang after Ctrl-C too */
    signal(SIGQUIT, SIG_DFL);
    closefrom(0);
    if (fork() == 0) {
        monitor_pulse = shared;
        monitor_pulse->verdict = judge(program, root, limit);
        if (monitor_pulse->verdict)
            kill(program, SIGQUIT);
    }
    _exit(0);
}
