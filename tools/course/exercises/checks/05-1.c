#include "exercises.h"
#include "helpers.h"

static struct pair pair;
static char buffer[8];
static int results[2], finished;

static int read_five(void *arg) {
    (void)arg;
    int result = await_recv_exactly(pair.ours, buffer, 5);
    results[finished++] = result;
    return 0;
}

/* Starts a reader for each "r", then acts on each other word a tick after the last. */
static int direct(void *script) {
    pair = connect_pair();
    struct task *reader = NULL;
    int readers = 0;
    for (char **word = script; *word; word++) {
        if (strcmp(*word, "r") == 0) {
            reader = spawn(read_five, NULL);
            readers++;
            continue;
        }
        sleep_ticks(1);
        if (strcmp(*word, "close") == 0)
            close(pair.theirs);
        else if (strcmp(*word, "cancel") == 0)
            cancel(reader);
        else
            say(pair.theirs, *word);
    }
    while (readers-- > 0)
        as_completed();
    return 0;
}

CHECK(pieces_add_up_while_other_tasks_run, "") {
    run(direct, (char *[]){"r", "he", "l", "lo!!", NULL});
    EXPECT(results[0], 5, "Another task sent \"he\", \"l\" and \"lo!!\". Wait for each.");
    note("%s", buffer);
    expect_notes("hello", "Each piece goes after the last, and the \"!!\" stays in the socket.");
}

CHECK(a_close_gives_what_had_come, "") {
    run(direct, (char *[]){"r", "hi", "close", NULL});
    EXPECT(results[0], 2, "The peer sent two bytes and closed.");
}

CHECK(readable_is_only_a_hint, "") {
    run(direct, (char *[]){"r", "r", "hello", "world", NULL});
    EXPECT(results[1], 5, "Two tasks woke for the same bytes. The loser must wait again.");
}

CHECK(errors_are_passed_on, "") {
    run(direct, (char *[]){"r", "he", "cancel", NULL});
    EXPECT(results[0], -ECANCELED, "await_readable said that the task should stop.");
    pair.ours = open("/dev/null", O_RDONLY);
    run(read_five, NULL);
    EXPECT(results[1], -ENOTSOCK, "recv failed, and only EAGAIN is a reason to wait.");
}
