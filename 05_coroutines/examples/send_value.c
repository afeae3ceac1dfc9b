/* Values go into a generator as well as out. Each resume is a new call, so a parameter holds
 * whatever the caller sent this time. */
#include <stdio.h>

#include "generator.h"

typedef struct {
    bookmark place;
    double total;
    int count;
} average;

static double running_average(average *self, double sent) {
    RESUME(&self->place) {
        for (self->count = 1;; self->count++) {
            self->total += sent;
            YIELD(&self->place, self->total / self->count);
        }
    }
    return 0;
}

int main(void) {
    const double samples[] = {10, 20, 60};
    average state = {0};
    for (int i = 0; i < 3; i++)
        printf("sent %g, got %g\n", samples[i], running_average(&state, samples[i]));
    return 0;
}
