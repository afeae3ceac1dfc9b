/* The last station: one task takes results from a bounded queue, and writes them. Those of one turn
 * of the loop share a system call, and a slow reader delays no transfer that is under way. */
#ifndef WRITER_H
#define WRITER_H

#include <stdio.h>

#include "settings.h"
#include "tally.h"

/* `results` is the descriptor of --results, or -1, and `trace` may be NULL. They and the tally stay
 * the caller's, who also closes the writer. Closing ignores NULL. */
struct writer *writer_open(const struct settings *settings, int results, FILE *trace,
                           struct tally *tally);
void writer_close(struct writer *writer);

/* The task, given the writer. It outlasts a cancellation: it ends when it cannot write, or once it
 * has written all that was put before writer_end_input. */
int writer_run(void *writer);
void writer_end_input(struct writer *writer);

/* Queues a copy of a URL's one result, with passwords hidden. Waits while the queue is full, even
 * when cancelled. */
int writer_put(struct writer *writer, const struct result *result);

/* Whether results are waiting for whoever reads our output. */
bool writer_is_blocked(const struct writer *writer);

#endif
