#include "example.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static struct process *start_against(struct test_server server, const char *name) {
    return process_start((struct launch){
        .argv = ARGS(textf("%s/%s", BUILD_DIR, name)),
        .env = ARGS(textf("PRACTICE_URL=%s", server.url)),
    });
}

struct process *start_example(const char *name) {
    return start_against(practice_start(NULL), name);
}

const char *run_counted(const char *name, struct practice_stats *stats) {
    struct test_server server = practice_start(NULL);
    struct process *example = process_wait(start_against(server, name));
    cr_assert_eq(example->status, 0, "%s exited with %d:\n%s%s", name, example->status,
                 example->out, example->err);
    *stats = practice_stats(server);
    return example->out;
}

const char *run_example(const char *name) {
    return run_counted(name, &(struct practice_stats){0});
}

void expect_example(const char *name, const char *expected) {
    const char *output = run_example(name);
    cr_assert_str_eq(output, expected, "%s printed:\n%s\ninstead of:\n%s", name, output, expected);
}

const char *after(const char *output, const char *text) {
    const char *found = strstr(output, text);
    cr_assert_not_null(found, "no \"%s\" in:\n%s", text, output);
    return found + strlen(text);
}

double number_after(const char *output, const char *text) {
    return strtod(after(output, text), NULL);
}
