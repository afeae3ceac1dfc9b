#include "exercises.h"

#include <errno.h>
#include <stdlib.h>

int gather(struct call *calls, int count) {
    if (count == 0)
        return 0;
    struct task **tasks = calloc(count, sizeof(struct task *));
    if (!tasks)
        return -ENOMEM;
    for (int i = 0; i < count; i++)
        tasks[i] = spawn(calls[i].function, calls[i].arg);

    int error = 0;
    for (int left = count; left > 0; left--) {
        int result = result_of(as_completed());
        if (result < 0 && !error) {
            error = result;
            for (int i = 0; i < count; i++)
                cancel(tasks[i]);
        }
    }

    for (int i = 0; i < count; i++)
        calls[i].result = result_of(tasks[i]);
    free(tasks);
    return error;
}
