#include "interrupt.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "clock.h"

static atomic_bool flag;
static atomic_int caught; /* a signal's number, or 0 */
static int event = -1;

static void die_of(int signal_number) {
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

/* Null unless the program has AddressSanitizer, whose own check would come too late. */
void __lsan_do_leak_check(void) __attribute__((weak));

/* Priority 101 makes this the last thing that the program does, after main has returned. */
__attribute__((destructor(101))) static void die_if_interrupted(void) {
    if (!caught)
        return;
    fflush(NULL);
    if (__lsan_do_leak_check)
        __lsan_do_leak_check();
    die_of(caught);
}

void interrupt_request(void) {
    flag = true;
    eventfd_write(event, 1);
}

static void set_flag(int signal_number) {
    /* timeout(1) and make send a signal twice, to the process and to its group. That is one. */
    static _Atomic double first;
    int saved = errno;
    if (!flag)
        first = clock_now();
    else if (clock_now() - first > 0.05)
        die_of(signal_number);
    caught = signal_number;
    interrupt_request();
    errno = saved;
}

void interrupt_init(void) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

int interrupt_catch(int signal_number) {
    if (event >= 0) /* a forked child must not share its parent's */
        close(event);
    event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (event < 0)
        return -errno;
    if (flag) /* by a signal that an earlier call set up */
        interrupt_request();

    /* A shell ignores SIGINT for a command in the background, which Ctrl-C is not meant for. */
    struct sigaction action;
    if (sigaction(signal_number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
        return 0;
    /* No SA_RESTART: a call that is waiting has to come back, so that its caller sees the flag. */
    action = (struct sigaction){.sa_handler = set_flag};
    return sigaction(signal_number, &action, NULL) < 0 ? -errno : 0;
}

bool interrupted(void) {
    return flag;
}

int interrupt_fd(void) {
    return event;
}
