/* A fetch that a case has started cannot be run by gdb, so for `make debug` it waits to be attached
 * to: at its start or at the end of its report, as MONITOR_STOP says. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "internal.h"

void monitor_wait_for_debugger(const char *moment) {
    const char *wanted = getenv("MONITOR_STOP");
    if (!wanted || strcmp(wanted, moment) != 0)
        return;
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); /* Yama allows only an ancestor by default */
    raise(SIGSTOP);
}

__attribute__((constructor)) static void stop_at_start(void) {
    monitor_wait_for_debugger("start");
}
