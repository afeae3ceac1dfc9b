/* Records a run for `make trace`, in the file that MONITOR_TRACE names. Each event is a line:
 *
 *     KIND <tab> MILLISECONDS <tab> TASK <tab> TEXT <tab> ADDRESSES, innermost first
 *
 * runner/timeline.py reads it, and lists the kinds. The file is mapped, so it takes no descriptor
 * and is whole however the program ends. Zeros fill the rest. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "internal.h"

enum { MAX_EVENTS = 4000, FINAL_TASKS = 50, TEXT_SIZE = 100 };
enum { LINE_SIZE = 64 + TEXT_SIZE + MAX_FRAMES * 17 };
enum { FILE_SIZE = (MAX_EVENTS + FINAL_TASKS + 2) * LINE_SIZE };

static char *cursor; /* NULL unless recording */
static long events;

static void add_line(const char *kind, const struct task *task, const char *text,
                     const struct backtrace *backtrace) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    cursor += sprintf(cursor, "%s\t%.3f\t%ld\t", kind, now.tv_sec * 1e3 + now.tv_nsec / 1e6,
                      task->number);
    for (; *text; text++)
        *cursor++ = (unsigned char)*text < ' ' ? ' ' : *text;
    *cursor++ = '\t';
    for (int i = 0; i < backtrace->count; i++)
        cursor += sprintf(cursor, "%lx ", (unsigned long)backtrace->addresses[i]);
    *cursor++ = '\n';
}

void monitor_trace(const char *kind, const struct task *task, const char *format, ...) {
    if (!cursor || events >= MAX_EVENTS || gettid() != getpid())
        return;
    int saved = errno;
    char text[TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    struct backtrace backtrace = monitor_backtrace();
    add_line(++events < MAX_EVENTS ? kind : "full", task, text, &backtrace);
    errno = saved;
}

void monitor_trace_fault(const struct backtrace *backtrace) {
    if (!cursor)
        return;
    const struct task *task = &monitor_main;
    for (int i = 0; events >= MAX_EVENTS && i < FINAL_TASKS; i++) {
        struct backtrace paused = monitor_task_backtrace(task);
        if (task != monitor_running)
            add_line("state", task, task->waiting_for, &paused);
        if ((task = task->next) == &monitor_main)
            break;
    }
    add_line("fault", monitor_running, "", backtrace);
    cursor = NULL;
}

static void stop_recording(void) {
    cursor = NULL;
}

__attribute__((constructor)) static void start_recording(void) {
    const char *path = getenv("MONITOR_TRACE");
    if (!path)
        return;
    unlink(path); /* of a case that runs several programs, the last is kept */
    int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0 || ftruncate(fd, FILE_SIZE) < 0 ||
        (cursor = mmap(NULL, FILE_SIZE, PROT_WRITE, MAP_SHARED, fd, 0)) == MAP_FAILED) {
        perror(path);
        _exit(EXIT_FAILURE);
    }
    close(fd);
    pthread_atfork(NULL, NULL, stop_recording);
}
