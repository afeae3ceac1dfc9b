#include "exercises.h"
#include "helpers.h"

static int ours[3], theirs[3];
static char byte;

static void connect_three(void) {
    for (int i = 0; i < 3; i++) {
        struct pair pair = connect_pair();
        ours[i] = pair.ours;
        theirs[i] = pair.theirs;
    }
}

static void *speak_later(void *arg) {
    nap(30);
    say(theirs[1], "xy");
    return arg;
}

CHECK(set_nonblocking_adds_one_flag, "") {
    int fd = blocking_pair().ours;
    fcntl(fd, F_SETFL, O_APPEND);
    for (int i = 0; i < 2; i++) {
        EXPECT(set_nonblocking(fd), 0, "The socket is a good one.");
        EXPECT(fcntl(fd, F_GETFL) & O_NONBLOCK, O_NONBLOCK, "The flag should now be set.");
    }
    EXPECT(fcntl(fd, F_GETFL) & O_APPEND, O_APPEND, "F_SETFL replaces all flags: keep the old.");
    EXPECT(set_nonblocking(-1), -EBADF, "A failed fcntl is reported as -errno.");
}

CHECK(silent_sockets_are_passed_over_until_one_speaks, "") {
    connect_three();
    pthread_t speaker = in_background(speak_later, NULL);
    int index = first_to_speak(ours, 3, &byte);
    pthread_join(speaker, NULL);
    EXPECT(index, 1, "Socket 1 spoke after a while. EAGAIN means \"not yet\": keep going round.");
    EXPECT(byte, 'x', "That is the first byte that it sent.");
    EXPECT(unread(ours[1]), 1, "It sent two bytes, and only one was yours to take.");
}

CHECK(closed_and_broken_are_not_the_same_as_silent, "") {
    connect_three();
    close(theirs[2]);
    EXPECT(first_to_speak(ours, 3, &byte), -ECONNRESET, "recv returned 0: socket 2 has closed.");
    EXPECT(first_to_speak((int[]){-1}, 1, &byte), -EBADF, "Only EAGAIN is worth another try.");
}
