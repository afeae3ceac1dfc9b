/* Output goes to files in memory rather than pipes, so a child never blocks on a test. */
#include "fixtures.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"

enum { DEFAULT_SECONDS = 30 };

static int memory_file(const char *bytes, size_t size) {
    int fd = memfd_create("test", MFD_CLOEXEC);
    REQUIRE(fd >= 0 && pwrite(fd, bytes, size, 0) == (ssize_t)size &&
                fcntl(fd, F_SETFL, O_APPEND) == 0,
            "cannot create a file in memory: %s", strerror(errno));
    return fd;
}

static void change_environment(const char *const *changes) {
    for (; changes && *changes; changes++) {
        if (strchr(*changes, '='))
            putenv((char *)*changes);
        else
            unsetenv(*changes);
    }
}

static void set_limit(int resource, long soft, long hard) {
    struct rlimit limit;
    getrlimit(resource, &limit);
    if (hard && (rlim_t)hard < limit.rlim_max)
        limit.rlim_max = hard;
    if (soft)
        limit.rlim_cur = soft;
    if (limit.rlim_cur > limit.rlim_max)
        limit.rlim_cur = limit.rlim_max;
    setrlimit(resource, &limit);
}

long descriptor_ceiling(void) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    return (long)limit.rlim_max;
}

void need_descriptors(long count) {
    if (descriptor_ceiling() < count)
        check_skip(
            textf("needs %ld descriptors, and ulimit -Hn is %ld", count, descriptor_ceiling()));
}

static _Noreturn void exec_child(const struct launch *launch, const struct process *process,
                                 int input) {
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(launch->terminal ? open(launch->terminal, O_RDWR) : input, STDIN_FILENO);
    dup2(process->out_fd, STDOUT_FILENO);
    dup2(process->err_fd, STDERR_FILENO);
    closefrom(STDERR_FILENO + 1);

    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, SIG_DFL);

    /* BXFI_MAP would make a child that is itself a Criterion program take itself for a test. */
    change_environment(ARGS("http_proxy", "https_proxy", "all_proxy", "no_proxy", "HTTP_PROXY",
                            "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "PRACTICE_URL", "PRACTICE_HOST",
                            "PRACTICE_PORT", "BXFI_MAP"));
    change_environment(launch->env);
    set_limit(RLIMIT_NOFILE, launch->soft_files, launch->hard_files);
    set_limit(RLIMIT_FSIZE, launch->max_file_size, 0);
    set_limit(RLIMIT_AS, launch->max_memory, 0);

    const char *program = launch->argv[0];
    if (launch->folder && strchr(program, '/'))
        program = realpath(program, NULL);
    if (program && (!launch->folder || chdir(launch->folder) == 0))
        execvp(program, (char *const *)launch->argv);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", launch->argv[0], strerror(errno));
    _exit(127);
}

static void kill_and_free(void *context) {
    struct process *process = context;
    kill(-process->pid, SIGKILL);
    waitpid(process->pid, NULL, 0);
    free(process->out);
    free(process->err);
}

struct process *process_start(struct launch launch) {
    struct process *process = test_alloc(sizeof *process);
    process->name = textf("%s", launch.argv[0]);
    process->seconds = launch.seconds > 0 ? launch.seconds : DEFAULT_SECONDS;
    process->on_end = launch.on_end;
    process->out_fd = memory_file("", 0);
    process->err_fd = memory_file("", 0);
    const char *text = launch.input ? launch.input : "";
    int input[2] = {-1, -1}, started[2] = {-1, -1};
    if (launch.input_pipe)
        REQUIRE(pipe2(input, O_CLOEXEC) == 0, "cannot make a pipe: %s", strerror(errno));
    else
        input[0] = memory_file(text, launch.input_size ? launch.input_size : strlen(text));
    REQUIRE(pipe2(started, O_CLOEXEC) == 0, "cannot make a pipe: %s", strerror(errno));

    process->pid = fork();
    if (process->pid == 0)
        exec_child(&launch, process, input[0]);
    REQUIRE(process->pid > 0, "cannot fork: %s", strerror(errno));
    at_test_end(kill_and_free, process);
    /* The pipe closes once the child leads its group, which can then be signalled. */
    close(started[1]);
    REQUIRE(read(started[0], &(char){0}, 1) == 0, "cannot wait for %s to start", process->name);
    close(started[0]);
    close(input[0]);
    process->input = input[1];
    return process;
}

static void read_new_output(int fd, char **text, size_t *size) {
    struct stat info = {0};
    fstat(fd, &info);
    char *grown = realloc(*text, info.st_size + 1);
    if (!grown)
        abort();
    ssize_t got = pread(fd, grown + *size, info.st_size - *size, (off_t)*size);
    *size += got > 0 ? got : 0;
    grown[*size] = '\0';
    *text = grown;
}

bool process_poll(struct process *process) {
    if (process->ended)
        return false;
    /* The child stays a zombie until the test ends, so that its pid cannot be reused by a process
     * that we would then kill. Only the bare system call also reports its use of memory. */
    siginfo_t info = {0};
    struct rusage usage = {0};
    syscall(SYS_waitid, P_PID, process->pid, &info, WEXITED | WNOHANG | WNOWAIT, &usage);
    read_new_output(process->out_fd, &process->out, &process->out_size);
    read_new_output(process->err_fd, &process->err, &process->err_size);
    if (info.si_pid == 0)
        return true;
    process->ended = true;
    process->status = info.si_status + (info.si_code == CLD_EXITED ? 0 : 128);
    process->peak_kib = usage.ru_maxrss;
    close(process->out_fd);
    close(process->err_fd);
    if (process->on_end)
        process->on_end(process);
    return false;
}

/* Pauses, or fails the test if the wait that began at `start` has been too long. */
static void pause_or_fail(const struct process *process, double start, const char *goal) {
    double waited = test_clock() - start;
    if (process->ended || is_overdue(waited, process->seconds))
        check_fail("expected %s to %s, but %s.\nstdout: %.1000s\nstderr: %.8000s", process->name,
                   goal,
                   process->ended ? textf("it ended with status %d", process->status)
                                  : textf("gave up after %g s", process->seconds),
                   process->out, process->err);
    test_pause(waited < 0.05 ? 0.002 : 0.01);
}

void process_expect(struct process *process, const char *text) {
    const char *goal = textf("print \"%s\"", text);
    for (double start = test_clock(); process_poll(process), !strstr(process->out, text);)
        pause_or_fail(process, start, goal);
}

void process_signal(struct process *process, int signal) {
    kill(-process->pid, signal);
}

struct process *process_wait(struct process *process) {
    if (process->input >= 0)
        close(process->input);
    process->input = -1;
    for (double start = test_clock(); process_poll(process);)
        pause_or_fail(process, start, "end");
    return process;
}

struct process *process_run(struct launch launch) {
    return process_wait(process_start(launch));
}
