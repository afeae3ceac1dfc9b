/* Counts results, for the progress line and the summary on stderr. */
#ifndef TALLY_H
#define TALLY_H

#include "result.h"

enum { TALLY_CAUSES = 12 };

/* Zero it and set `began`, by clock_now. */
struct tally {
    double began;
    size_t ok, failed;
    size_t earlier; /* done by a run that this one resumes */
    size_t total;   /* of URLs, `earlier` included; 0 while unknown */
    uint64_t bytes;
    struct cause {
        char name[64], example[200];
        size_t count;
    } causes[TALLY_CAUSES];
    bool on_screen;
};

void tally_add(struct tally *tally, const struct result *result);

/* Draws the progress line over the last one, or takes it off the screen. */
void tally_draw(struct tally *tally);
void tally_erase(struct tally *tally);

void tally_summarise(struct tally *tally);

#endif
