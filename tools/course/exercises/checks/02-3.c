#include "exercises.h"
#include "helpers.h"

static struct pair pair;
static struct message message;

static int after_sending(const char *text) {
    pair = connect_pair();
    message = (struct message){0};
    say(pair.theirs, text);
    return receive_step(pair.ours, &message);
}

static void expect_body(const char *expected) {
    EXPECT(message.state, COMPLETE, "A whole message is in state COMPLETE.");
    EXPECT(message.length, strlen(expected), "That is the number before the colon.");
    REQUIRE(memcmp(message.body, expected, message.length) == 0,
            "expected the body \"%s\", but got \"%.*s\".\nEach piece goes after the last.",
            expected, (int)message.length, message.body);
}

CHECK(a_whole_message_takes_one_step, "") {
    EXPECT(after_sending("5:hello"), 0, "It had all arrived: go on until recv has no more.");
    expect_body("hello");
    EXPECT(receive_step(pair.ours, &message), 0, "A complete message stays complete.");
    EXPECT(after_sending("0:"), 0, "An empty body is complete at the colon.");
}

CHECK(the_bytes_may_run_out_anywhere, "") {
    const char *text = "12:hello: world";
    for (int cut = 0; text[cut]; cut++) {
        char start[16];
        snprintf(start, sizeof start, "%.*s", cut, text);
        EXPECT(after_sending(start), -EAGAIN, "Only a part of \"12:hello: world\" had arrived.");
        say(pair.theirs, text + cut);
        EXPECT(receive_step(pair.ours, &message), 0, "The rest came: go on where you stopped.");
        expect_body("hello: world");
    }
}

CHECK(the_next_message_is_left_alone, "") {
    EXPECT(after_sending("2:hi3:bye"), 0, "The first message had arrived.");
    EXPECT(unread(pair.ours), 5, "\"3:bye\" belongs to the next message.");
}

CHECK(bad_messages_are_errors, "") {
    EXPECT(after_sending("5x:hello"), -EPROTO, "x is not a digit.");
    EXPECT(after_sending("1000:"), -EAGAIN, "1000 bytes just fit.");
    EXPECT(after_sending("1001:"), -EMSGSIZE, "The body holds 1000 bytes.");
    EXPECT(after_sending("18446744073709551617:x"), -EMSGSIZE, "Test before the number overflows.");
    for (int i = 0; i < 2; i++) {
        after_sending(i ? "5:hel" : "5");
        close(pair.theirs);
        EXPECT(receive_step(pair.ours, &message), -EPROTO, "The peer closed in mid-message.");
    }
    EXPECT(receive_step(-1, &message), -EBADF, "A failed recv is reported as -errno.");
}
