#include "exercises.h"
#include "helpers.h"

CHECK(data_or_a_close_makes_a_socket_readable, "") {
    struct pair pair = blocking_pair();
    say(pair.theirs, "x");
    EXPECT(wait_readable(pair.ours, 0), 0, "A byte is waiting. Is fd below select's limit?");
    EXPECT(unread(pair.ours), 1, "The byte is for the caller to receive.");
    close(pair.ours);
    EXPECT(wait_readable(pair.theirs, 0), 0, "The peer has closed, so recv would not block.");
}

CHECK(silence_times_out_after_one_select, "") {
    struct pair pair = blocking_pair();
    EXPECT(wait_readable(pair.ours, 20), -ETIMEDOUT, "Nothing was sent.");
    EXPECT(select_calls, 1, "One select sleeps for the whole time, and uses no CPU.");
}

CHECK(the_timeout_is_the_one_asked_for, "") {
    struct pair pair = blocking_pair();
    say(pair.theirs, "x");
    wait_readable(pair.ours, 1250);
    EXPECT(select_microseconds, 1250000, "That is 1250 ms: tv_sec 1 and tv_usec 250000.");
}

CHECK(bad_descriptors_are_errors, "") {
    struct pair pair = blocking_pair();
    close(pair.ours);
    EXPECT(wait_readable(pair.ours, 0), -EBADF, "A failed select is reported as -errno.");
    EXPECT(wait_readable(FD_SETSIZE, 0), -EINVAL, "That one does not fit in an fd_set.");
    EXPECT(wait_readable(-1, 0), -EINVAL, "That one does not fit in an fd_set.");
}
