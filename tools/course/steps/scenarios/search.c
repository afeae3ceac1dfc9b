/* Looks for a scenario that fails, and shrinks it. Scenarios run in child processes, so that a
 * crash or a hang is just one more way to fail. The last run is in the check's own process, where
 * the monitor explains it and a debugger can follow. */
#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>

#include "../../harness/check.h"
#include "../../monitor/monitor.h"
#include "scenario.h"

/* A scenario takes about a millisecond, and never really sleeps. A false alarm costs only time. */
enum { TICK_MS = 4, PATIENT_TICKS = 60, HASTY_TICKS = 3 };

static perform_fn *perform;

/* Shared with the child. */
static struct trial {
    int seed;
    struct scenario scenario;
    struct log log;
    bool finished;
} * trial;

enum verdict { RIGHT, WRONG, UNSPECIFIED };

/* What the trial should have printed and what it did. Returns how many lines agree. */
static int compare(struct log *expected, struct log *actual) {
    *expected = shown_events(&trial->scenario, expected);
    *actual = shown_events(&trial->scenario, &trial->log);
    int same = 0;
    while (same < expected->count && same < actual->count &&
           memcmp(&expected->events[same], &actual->events[same], sizeof(struct event)) == 0)
        same++;
    return same;
}

static enum verdict judge(void) {
    struct log expected, actual;
    if (predict(&trial->scenario, &trial->log, &expected))
        return UNSPECIFIED; /* in the order in which this runtime runs its tasks */
    int same = compare(&expected, &actual);
    return trial->finished && same == expected.count && same == actual.count ? RIGHT : WRONG;
}

static void run_trial(void) {
    trial->log.count = 0;
    trial->finished = false;
    perform(&trial->scenario, &trial->log);
    trial->finished = true;
}

/* Stops at `end`, or with the trial at the first scenario that is not known to be right. */
static void run_seeds(int step, int end) {
    for (; trial->seed < end; trial->seed++) {
        monitor_progress();
        generate(&trial->scenario, step, 1000 * 1000 * step + trial->seed);
        run_trial();
        if (judge() != RIGHT)
            return;
    }
}

/* ---- The child ---- */

static bool is_asleep(pid_t child) {
    char text[512] = "";
    snprintf(text, sizeof text, "/proc/%d/stat", child);
    int fd = open(text, O_RDONLY);
    bool asleep = read(fd, text, sizeof text - 1) > 0 && strstr(text, ") S ");
    close(fd);
    return asleep;
}

static long cpu_ticks(pid_t child) {
    clockid_t clock;
    struct timespec time = {0};
    if (clock_getcpuclockid(child, &clock) == 0)
        clock_gettime(clock, &time);
    return (time.tv_sec * 1000 + time.tv_nsec / 1000000) / TICK_MS;
}

/* Returns when the child has hung up `lifeline` by ending, or has spent `patience` asleep or
 * running without getting further. Time that it waits for a processor does not count. */
static void watch(pid_t child, int lifeline, int patience) {
    long last_progress = -1, cpu_then = 0, slept = 0;
    while (cpu_ticks(child) - cpu_then + slept <= patience) {
        monitor_progress();
        if (poll(&(struct pollfd){lifeline, POLLIN, 0}, 1, TICK_MS) > 0)
            return;
        slept += is_asleep(child);
        long progress = (long)trial->seed * MAX_EVENTS + trial->log.count;
        if (progress != last_progress) {
            last_progress = progress;
            cpu_then = cpu_ticks(child);
            slept = 0;
        }
    }
}

/* Runs the seeds up to `end`, or if that is 0 the scenario that the trial has now. */
static void run_in_child(int end, int patience) {
    int ends[2];
    OK(pipe(ends));
    trial->log.count = 0;
    trial->finished = false;
    pid_t child = fork();
    if (child < 0)
        check_fail("Cannot start a process for the scenarios: %s.", strerror(errno));
    if (child == 0) {
        /* Nothing can be written to the reading end, so the monitor gives up its slow report. */
        dup2(ends[0], STDOUT_FILENO);
        dup2(ends[0], STDERR_FILENO);
        end ? run_seeds(trial->scenario.step, end) : run_trial();
        _exit(0);
    }
    close(ends[1]);
    watch(child, ends[0], patience);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    close(ends[0]);
}

static bool fails_within(const struct scenario *scenario, int patience) {
    trial->scenario = *scenario;
    run_in_child(0, patience);
    return judge() == WRONG;
}

static bool fails_in_haste(const struct scenario *scenario) {
    return fails_within(scenario, HASTY_TICKS);
}

static bool fails(const struct scenario *scenario) {
    return fails_within(scenario, PATIENT_TICKS);
}

/* ---- The report ---- */

static void print_lines(const char *title, const struct log *lines, int first_wrong) {
    printf("\n%s%s\n", title, lines->count ? ":" : " nothing.");
    for (int i = 0; i < lines->count; i++) {
        fputs(i == first_wrong ? "  > " : "    ", stdout);
        print_event(stdout, &trial->scenario, lines->events[i]);
    }
}

static void print_for_shell(const char *word) {
    for (const char *c = word; *c; c++) {
        if (isascii(*c) && !isalnum(*c) && !strchr("/._-", *c))
            putchar('\\');
        putchar(*c);
    }
}

static void save_program(const char *project) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/given/examples/scenario.c", project);
    FILE *file = fopen(path, "w");
    if (!file)
        return;
    print_program(file, &trial->scenario);
    fclose(file);
    printf("\nIt is saved as %s. To run it:\n$ make -C ", path);
    print_for_shell(project);
    fputs(" build/scenario && ", stdout);
    print_for_shell(project);
    puts("/build/scenario");
}

static void print_trial(const char *introduction) {
    printf("%s\n\n", introduction);
    print_program(stdout, &trial->scenario);
    const char *project = getenv("CHECK_PROJECT");
    if (project)
        save_program(project);
    struct log expected, actual;
    predict(&trial->scenario, &trial->log, &expected);
    int same = compare(&expected, &actual);
    print_lines("It should print", &expected, same);
    print_lines("On your runtime it printed", &actual, same);
    puts(trial->finished ? "" : "Then it crashed, hung or exited.\n");
    fflush(stdout);
}

static const char *rule_of_order(int step) {
    if (step == 5)
        return " Timers fire earliest first, and at equal times in the order\n"
               "in which they were started. Is your heap in order after each start, stop and "
               "firing?";
    return step >= 7 ? " Tasks that are ready together may run in any order." : "";
}

static void fail_alone(struct scenario scenario) {
    struct scenario small = scenario;
    shrink(&small, fails_in_haste);
    if (!fails(&small)) { /* the machine was too slow for haste */
        shrink(&scenario, fails);
        fails(&scenario);
    }
    print_trial("A random scenario went wrong. This is as much of it as the fault needs:");
    run_trial();
    check_fail("The first difference is marked.%s", rule_of_order(scenario.step));
}

/* The scenario was right in a process of its own, so run those before it too. */
static void fail_in_sequence(int step, int first) {
    int end = trial->seed + 1;
    trial->seed = first;
    run_seeds(step, end);
    if (trial->seed < end && judge() == WRONG) {
        print_trial("This random scenario is right by itself, but wrong after others:");
        check_fail("Look for a global that keeps something from one loop or aw_run to the next.");
    }
}

void check_scenarios(int step, int count, perform_fn *perform_scenario) {
    perform = perform_scenario;
    trial = mmap(NULL, sizeof *trial, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    trial->scenario.step = step;
    for (int first = 0; first < count; first = trial->seed + 1) {
        trial->seed = first;
        run_in_child(count, PATIENT_TICKS);
        if (trial->seed == count || judge() != WRONG)
            continue;
        struct scenario scenario = trial->scenario;
        if (fails(&scenario))
            fail_alone(scenario);
        fail_in_sequence(step, first);
    }
    munmap(trial, sizeof *trial);
}
