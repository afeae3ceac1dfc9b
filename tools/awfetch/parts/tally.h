/* Counts results, for the progress line and the summary on stderr. */
#ifndef TALLY_H
#define TALLY_H

#include "result.h"

enum { TALLY_CAUSES = 12 };

/* Zero it and set `began`, by clock_now. */
struct tally {
    double began;
    struct summary summary;
    size_t total; /* of URLs, those done earlier included; 0 while unknown */
    struct cause {
        char name[64], example[400];
        size_t count;
    } causes[TALLY_CAUSES];
    char line[200]; /* of progress */
    bool hidden;
};

void tally_add(struct tally *tally, const struct result *result);

/* Draws a progress line on the terminal, over the last one. */
void tally_show(struct tally *tally, const char *line);

/* Takes it off the screen while other lines are written there, and puts it back. */
void tally_hide(struct tally *tally);
void tally_unhide(struct tally *tally);

void tally_summarize(struct tally *tally);

#endif
