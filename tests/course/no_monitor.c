/* What the checks call of the monitor, for qemu-user, where it cannot run. */
#include "../../tools/course/monitor/monitor.h"

void monitor_progress(void) {
}

bool monitor_fail_allocation(long nth) {
    (void)nth;
    return false;
}
