#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>

#include "aw_loop.h"
#include "check.h"

static aw_loop *loop;
static struct pair a, b;

static void begin(void) {
    OK(aw_loop_create(&loop));
    a = connect_pair();
    b = connect_pair();
}

static void record(void *name, unsigned events) {
    note("%s:%s%s", (char *)name, events & AW_READ ? "read" : "", events & AW_WRITE ? "write" : "");
}

static void expect_turn(const char *expected, const char *why) {
    errno = EDOM; /* which means nothing unless a call has failed */
    OK(aw_loop_turn(loop, false));
    expect_notes(expected, why);
}

CHECK(an_empty_loop_returns_and_frees_all_it_had,
      "With nothing pending, aw_loop_run must not turn the loop even once.") {
    long before = open_descriptors();
    OK(aw_loop_create(&loop));
    EXPECT(aw_loop_pending(loop), false, "Nothing is watched yet.");
    OK(aw_loop_run(loop));
    aw_loop_destroy(loop);
    EXPECT(open_descriptors() - before, 0, "aw_loop_destroy must close the loop's own descriptor.");
    loop = NULL;
}

CHECK(a_watch_calls_back_for_as_long_as_its_descriptor_is_ready,
      "When may_sleep is false, the timeout is 0.") {
    begin();
    EXPECT(aw_watch(loop, a.ours, AW_READ, record, "a"), 0,
           "A first watch is EPOLL_CTL_ADD. Did you zero the new part of the table?");
    expect_turn("", "Nothing has been sent, and nobody asked about writing.");
    send(a.theirs, "x", 1, 0);
    expect_turn("a:read", "A byte has come. Translate epoll's bits into AW_READ and AW_WRITE.");
    expect_turn("a:read", "The byte is still unread, and a watch is level-triggered.");
    aw_unwatch(loop, a.ours);
    expect_turn("", "The watch has been removed.");
}

CHECK(watching_again_replaces_the_watch, "The second time needs EPOLL_CTL_MOD.") {
    begin();
    OK(aw_watch(loop, a.ours, AW_READ, record, "old"));
    EXPECT(aw_watch(loop, a.ours, AW_WRITE, record, "new"), 0,
           "epoll knows this descriptor already, so it needs EPOLL_CTL_MOD.");
    expect_notes("", "A callback never runs inside the call that asks for it.");
    expect_turn("new:write", "The second watch replaces the first.");
    OK(aw_watch(loop, a.ours, AW_WRITE, record, "newer"));
    expect_turn("newer:write", "The argument changes even if the events do not.");
    aw_unwatch(loop, a.ours);
    EXPECT(aw_loop_pending(loop), false, "Three calls of aw_watch made only one watch.");
    aw_unwatch(loop, a.ours);
    aw_unwatch(loop, 900);
    aw_unwatch(loop, -1);
    EXPECT(aw_loop_pending(loop), false, "Removing a watch that is not there changes nothing.");
    OK(aw_watch(loop, a.ours, AW_WRITE, record, "again"));
    expect_turn("again:write", "A descriptor can be watched again after aw_unwatch.");
}

CHECK(a_callback_is_told_which_events_are_ready, "When may_sleep is false, the timeout is 0.") {
    begin();
    OK(aw_watch(loop, a.ours, AW_READ | AW_WRITE, record, "a"));
    expect_turn("a:write", "Both are watched, but there is nothing to read yet.");
    send(a.theirs, "x", 1, 0);
    expect_turn("a:readwrite", "Both are ready, and one call says so.");
    while (send(a.ours, "x", 1, 0) > 0)
        continue;
    expect_turn("a:read", "The socket is full now, so it is not writable.");
}

CHECK(a_hang_up_counts_as_ready, "When may_sleep is false, the timeout is 0.") {
    begin();
    for (int end = 0; end < 2; end++) { /* one end of a pipe gets EPOLLHUP, the other EPOLLERR */
        int ends[2];
        OK(pipe2(ends, O_NONBLOCK));
        while (end == 1 && write(ends[1], (char[4096]){0}, 4096) > 0)
            continue;
        close(ends[!end]);
        OK(aw_watch(loop, ends[end], AW_READ, record, "pipe"));
        expect_turn("pipe:read", "The kernel may report EPOLLHUP or EPOLLERR with no EPOLLIN.");
        OK(aw_watch(loop, ends[end], AW_WRITE, record, "pipe"));
        expect_turn("pipe:write", "EPOLLHUP and EPOLLERR count as every event that is watched.");
        aw_unwatch(loop, ends[end]);
    }
}

CHECK(a_turn_that_may_not_sleep_never_does, "When may_sleep is false, the timeout is 0.") {
    begin();
    OK(aw_watch(loop, a.ours, AW_READ, record, "a"));
    long before = status_field("voluntary_ctxt_switches");
    for (int i = 0; i < 100; i++)
        expect_turn("", "Nothing has been sent.");
    EXPECT(status_field("voluntary_ctxt_switches") - before < 50, true,
           "Most of 100 turns slept. When may_sleep is false, the timeout is 0.");
}

/* A loop on poll has no system call to fail in either place. */
CHECK(a_failure_is_a_negative_errno, "Return -errno, with the minus sign.") {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max});
    int error = aw_loop_create(&loop);
    setrlimit(RLIMIT_NOFILE, &limit);
    if (error) {
        EXPECT(error, -EMFILE, "aw_loop_create could not get a descriptor.");
        close(STDIN_FILENO); /* so the loop's own is 0, which is no failure */
        OK(aw_loop_create(&loop));
    }
    OK(aw_watch(loop, connect_pair().ours, AW_WRITE, record, "a"));
    expect_turn("a:write", "aw_loop_create returned 0, so the loop has to work.");
    error = aw_watch(loop, 500, AW_READ, record, "closed");
    if (error)
        EXPECT(error, -EBADF, "aw_watch was given a descriptor that is not open.");
}

CHECK(any_number_can_be_watched, "The table has to hold an entry at index fd, which may be 0.") {
    begin();
    for (int fd = 0; fd < 200; fd++) {
        for (int unwatched = fd; unwatched < 900; unwatched++)
            aw_unwatch(loop, unwatched);
        if (fd > 0 && fcntl(fd, F_GETFD) >= 0)
            continue;
        dup2(a.ours, fd);
        OK(aw_watch(loop, fd, AW_READ, record, "replaced"));
        OK(aw_watch(loop, fd, AW_WRITE, record, "any"));
        EXPECT(aw_loop_pending(loop), true, "One descriptor is watched.");
        expect_turn("any:write", "Every descriptor is as good as another, and 0 is one too.");
        aw_unwatch(loop, fd);
        EXPECT(aw_loop_pending(loop), false, "The only watch has been removed.");
    }
    OK(aw_watch(loop, a.ours, AW_READ, record, "a"));
    aw_loop_destroy(loop);
    loop = NULL;
    EXPECT(send(a.ours, "x", 1, 0), 1, "aw_loop_destroy closes no descriptor that it watches.");
}

static void remove_both(void *name, unsigned events) {
    record(name, events);
    aw_unwatch(loop, a.ours);
    aw_unwatch(loop, b.ours);
}

CHECK(no_callback_comes_after_unwatch,
      "A callback removed a watch whose event was in the same turn. Look each watch up, by its\n"
      "descriptor, just before you call it.") {
    begin();
    OK(aw_watch(loop, a.ours, AW_WRITE, remove_both, "one"));
    OK(aw_watch(loop, b.ours, AW_WRITE, remove_both, "one"));
    OK(aw_loop_run(loop));
    expect_notes("one:write", "Both were ready, but the first callback removed the other's watch.");
}

static int calls;

static void count_once(void *fd, unsigned events) {
    (void)events;
    calls++;
    aw_unwatch(loop, *(int *)fd);
}

static void watch_many(void *unused, unsigned events) {
    (void)unused, (void)events;
    static int fds[2000];
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    for (int i = 0; i < 2000 && (fds[i] = dup(b.ours)) >= 0; i++, calls--)
        OK(aw_watch(loop, fds[i], AW_WRITE, count_once, &fds[i]));
    aw_unwatch(loop, a.ours);
}

CHECK(a_callback_may_add_thousands_of_watches,
      "Grow the table to fit any descriptor, and zero the new part. It moves when it grows, so\n"
      "keep no pointer into it across a callback, or in the kernel.") {
    begin();
    OK(aw_watch(loop, a.ours, AW_WRITE, watch_many, NULL));
    OK(aw_loop_run(loop));
    EXPECT(calls, 0, "Each new watch was due one call. This is the calls less the watches.");
}

static void on_signal(int number) {
    (void)number;
    send(a.theirs, "x", 1, 0);
}

CHECK(the_loop_sleeps_and_a_signal_is_no_error, "aw_loop_run ends when nothing is watched.") {
    begin();
    OK(aw_watch(loop, a.ours, AW_READ, remove_both, "a"));
    /* Neither of these is a reason to wake: one was removed, and the other waits to write. */
    OK(aw_watch(loop, b.theirs, AW_WRITE, record, "removed"));
    aw_unwatch(loop, b.theirs);
    send(b.theirs, "x", 1, 0);
    while (send(b.ours, "x", 1, 0) > 0)
        continue;
    OK(aw_watch(loop, b.ours, AW_WRITE, record, "full"));
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
    pid_t self = getpid();
    if (fork() == 0) {
        usleep(300 * 1000);
        _exit(kill(self, SIGUSR1));
    }
    begin_sleep();
    EXPECT(aw_loop_run(loop), 0, "A signal cut the sleep short. EINTR only means: turn again.");
    expect_slept("With nothing else to do, wait with no timeout, and for only what is watched.");
    expect_notes("a:read", "A byte came after the signal.");
}
