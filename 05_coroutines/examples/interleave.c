/* Two generators take turns under the smallest scheduler there is. */
#include <stdio.h>

#include "generator.h"

typedef struct {
    const char *name;
    int from;
    bookmark place;
    int left; /* would be a local variable, if locals survived a yield */
} countdown;

static int count_down(countdown *self) {
    RESUME(&self->place) {
        for (self->left = self->from; self->left > 0; self->left--)
            YIELD(&self->place, self->left);
    }
    return 0;
}

int main(void) {
    countdown rockets[] = {{.name = "red", .from = 2}, {.name = "blue", .from = 4}};

    /* Round robin: each generator that has not finished gets one turn in each round. */
    for (int running = 2; running > 0;) {
        for (countdown *rocket = rockets; rocket < rockets + 2; rocket++) {
            if (finished(&rocket->place))
                continue;
            int left = count_down(rocket);
            if (finished(&rocket->place)) {
                printf("%s: lift-off\n", rocket->name);
                running--;
            } else {
                printf("%s: %d\n", rocket->name, left);
            }
        }
    }
    return 0;
}
