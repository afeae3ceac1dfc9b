#include "example.h"

#include <criterion/criterion.h>

struct process *start_example(const char *name) {
    return process_start((struct launch){
        .argv = ARGS(textf("%s/%s", BUILD_DIR, name)),
        .env = ARGS(textf("PRACTICE_URL=%s", practice_start(NULL).url)),
    });
}

const char *run_example(const char *name) {
    struct process *example = process_wait(start_example(name));
    cr_assert_eq(example->status, 0, "%s exited with %d:\n%s%s", name, example->status,
                 example->out, example->err);
    return example->out;
}

void expect_example(const char *name, const char *expected) {
    const char *output = run_example(name);
    cr_assert_str_eq(output, expected, "%s printed:\n%s\ninstead of:\n%s", name, output, expected);
}
