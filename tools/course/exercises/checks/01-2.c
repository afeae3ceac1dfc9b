#include "exercises.h"
#include "helpers.h"

static struct pair pair;

/* Sends the next byte only when the last has been taken, so no recv can get two. */
static void *drip(void *text) {
    for (const char *byte = text; *byte; byte++) {
        send(pair.theirs, byte, 1, MSG_NOSIGNAL);
        while (unread(pair.ours) > 0 && !is_ready(pair.theirs, POLLRDHUP))
            nap(1);
    }
    return NULL;
}

static int status_of(const char *reply) {
    pair = blocking_pair();
    say(pair.theirs, reply);
    close(pair.theirs);
    return read_status(pair.ours);
}

CHECK(a_whole_reply_gives_its_status, "") {
    EXPECT(status_of("HTTP/1.0 404 Not Found\r\n\r\nSorry"), 404, "That is the line's number.");
}

CHECK(a_line_may_come_a_byte_at_a_time_from_a_server_that_stays_open, "") {
    pair = blocking_pair();
    pthread_t server = in_background(drip, "HTTP/1.1 200 OK\r\n");
    int status = read_status(pair.ours);
    shutdown(pair.ours, SHUT_RDWR);
    pthread_join(server, NULL);
    EXPECT(status, 200, "Each recv brought one byte. Add them up until the '\\n' has come.");
}

CHECK(a_cut_or_foreign_line_is_an_error, "") {
    EXPECT(status_of("HTTP/1.0 20"), -EPROTO, "recv returned 0 before the line had ended.");
    EXPECT(status_of(""), -EPROTO, "The peer closed without a word.");
    EXPECT(status_of("SSH-2.0\r\n"), -EPROTO, "That line is not HTTP.");
    EXPECT(read_status(-1), -EBADF, "A failed recv is reported as -errno.");
}

CHECK(a_line_has_at_most_256_bytes, "") {
    char line[300];
    snprintf(line, sizeof line, "%-255s\n", "HTTP/1.0 200");
    EXPECT(status_of(line), 200, "This line has 256 bytes with its '\\n', which is allowed.");
    snprintf(line, sizeof line, "%-256s\n", "HTTP/1.0 200");
    EXPECT(status_of(line), -EMSGSIZE, "This line has 257 bytes with its '\\n'.");
}
