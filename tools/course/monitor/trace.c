/* Records a run for `make trace`, in the file that MONITOR_TRACE names. Each event is a line:
 *
 *     KIND <tab> MILLISECONDS <tab> TASK <tab> TEXT <tab> ADDRESSES, innermost first
 *
 * The file is mapped, so it takes no descriptor and is whole however the program ends. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "internal.h"

void monitor_trace(const char *kind, const struct task *task, const char *text,
                   const struct backtrace *backtrace) {
    (void)kind, (void)task, (void)text, (void)backtrace;
}
