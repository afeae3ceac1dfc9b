/* What only a program on io_uring has to get right. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "conformance.h"

/* As a container does. It holds for this case's own process, and for what that starts. */
static void forbid_io_uring(void) {
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_io_uring_setup, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog whole = {sizeof filter / sizeof *filter, filter};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &whole) < 0)
        check_skip("needs seccomp filters");
}

CASE(a_kernel_that_refuses_io_uring_is_named_as_the_cause, IO_URING, ANY) {
    forbid_io_uring();
    expect_refusal(ARGS(at("/bytes/1")), "the kernel refuses io_uring (Operation not permitted)");
    const char *reason = why_no_io_uring();
    EXPECT(reason && strstr(reason, "refuses"), "common/no-uring.sh to give that as its reason");
}

/* The fence refuses all of IPv6, so a listener of our own on ::1 can stand for any other host. */
CASE(the_fence_stops_a_connect_that_goes_through_the_ring, IO_URING, ANY) {
    struct sockaddr_in6 address = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    socklen_t length = sizeof address;
    int listener = socket(AF_INET6, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, length) < 0 ||
        listen(listener, 1) < 0 || getsockname(listener, (struct sockaddr *)&address, &length) < 0)
        check_skip("needs IPv6 on loopback");
    RUN("--json", textf("http://[::1]:%d/", ntohs(address.sin6_port)), at("/bytes/3"));
    EXPECT(fence_count("refused") == 1 && accept(listener, NULL, NULL) < 0,
           "the fence to refuse the connect");
    expect_ok(&results(2)[1], 3);
}

/* More than the submission queue holds, and some with a recv that completes as it is cancelled. */
CASE(hundreds_of_operations_are_cancelled_at_once, IO_URING, ANY) {
    NEED_DESCRIPTORS(700);
    const char *pair =
        textf("%s\n%s", at("/bytes/1?fault=hang"), at("/bytes/999999?fault=drip&pause=1"));
    run_with((struct launch){.argv = ARGS("--json", "--timeout", "0.3", "-i", "-"),
                             .input = repeated(pair, 300)});
    const struct result *result = results(600);
    for (size_t i = 0; i < 600; i++)
        expect_failed(&result[i], "its reply never ends", ARGS("timed out"));
}
