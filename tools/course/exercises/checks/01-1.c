#include "exercises.h"
#include "helpers.h"

static struct pair pair;
static pthread_t sender;
static char received[2 * LARGE];
static size_t received_size;

static void ignore(int signal_number) {
    (void)signal_number;
}

/* A signal ends a send that is asleep: with a short count if it had taken something, and with
 * EINTR if not. So two signals, with nothing read between them, bring about both. */
static void *read_and_interrupt(void *arg) {
    for (;;) {
        for (int i = 0; i < 2; i++) {
            nap(2);
            pthread_kill(sender, SIGUSR1);
        }
        ssize_t size =
            recv(pair.theirs, received + received_size, sizeof received - received_size, 0);
        if (size <= 0)
            break;
        received_size += size;
    }
    close(pair.theirs);
    return arg;
}

CHECK(a_small_message_arrives, "") {
    pair = blocking_pair();
    EXPECT(send_all(pair.ours, "hello", 5), 0, "Success is 0, not a count.");
    EXPECT(unread(pair.theirs), 5, "The five bytes should be waiting at the other end.");
}

CHECK(a_large_message_survives_short_and_interrupted_writes, "") {
    pair = blocking_pair();
    sender = pthread_self();
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = ignore}, NULL);
    pthread_t reader = in_background(read_and_interrupt, NULL);
    int result = send_all(pair.ours, large_message(), LARGE);
    close(pair.ours);
    pthread_join(reader, NULL);
    REQUIRE(result != -EINTR, "expected 0, but got -EINTR.\nNothing is broken: send again.");
    expect_large_message(received, received_size);
    EXPECT(result, 0, "Everything was sent.");
}

CHECK(a_peer_that_hung_up_is_an_error, "") {
    pair = blocking_pair();
    close(pair.theirs);
    expect_no_sigpipe();
    EXPECT(send_all(pair.ours, "hello", 5), -EPIPE, "A failed send is reported as -errno.");
}
