#include "exercises.h"
#include "helpers.h"

CHECK(a_small_message_goes_once, "") {
    struct pair pair = connect_pair();
    struct outbox outbox = {.data = "hello", .size = 5};
    EXPECT(send_step(pair.ours, &outbox), 0, "Five bytes fit in the socket.");
    EXPECT(outbox.sent, 5, "The outbox records how much has gone.");
    EXPECT(send_step(pair.ours, &outbox), 0, "A finished outbox stays finished.");
    EXPECT(unread(pair.theirs), 5, "The second call had nothing left to send.");
}

CHECK(a_full_socket_returns_at_once, "") {
    struct pair pair = connect_pair();
    struct outbox outbox = {.data = "hello", .size = 5};
    fill_up(pair.ours);
    EXPECT(send_step(pair.ours, &outbox), -EAGAIN, "The socket is full.");
    EXPECT(outbox.sent, 0, "Nothing went: send's -1 is not a count.");
}

CHECK(two_large_messages_take_turns, "") {
    static char received[2][LARGE];
    struct pair pairs[2] = {connect_pair(), connect_pair()};
    struct outbox outboxes[2] = {{large_message(), LARGE, 0}, {large_message(), LARGE, 0}};
    size_t sizes[2] = {0, 0};
    for (int turn = 0; turn < 200; turn++) {
        int i = turn % 2;
        int result = send_step(pairs[i].ours, &outboxes[i]);
        ssize_t size = recv(pairs[i].theirs, received[i] + sizes[i], LARGE - sizes[i], 0);
        sizes[i] += size > 0 ? size : 0;
        EXPECT(outboxes[i].sent, sizes[i], "`sent` must add up all that this outbox has sent.");
        EXPECT(result, sizes[i] < LARGE ? -EAGAIN : 0, "0 means that the whole message has gone.");
    }
    for (int i = 0; i < 2; i++)
        expect_large_message(received[i], sizes[i]);
}

CHECK(a_peer_that_hung_up_is_an_error, "") {
    struct pair pair = connect_pair();
    struct outbox outbox = {.data = "hello", .size = 5};
    close(pair.theirs);
    expect_no_sigpipe();
    EXPECT(send_step(pair.ours, &outbox), -EPIPE, "Trying again would not help here.");
}
