/* What a long run shows on stderr. It watches the stations, and changes none of them. */
#ifndef PROGRESS_H
#define PROGRESS_H

/* A task that runs until cancelled, given the fetcher. A terminal gets a line that is kept up
 * to date. A file gets a line now and then, while something is holding the run up. */
int progress_run(void *fetcher);

#endif
