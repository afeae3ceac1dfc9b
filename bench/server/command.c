#include "command.h"

#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "must.h"

static struct rlimit given_limit;
static pid_t child;
static int exit_status;

void descriptors_raise(void) {
    getrlimit(RLIMIT_NOFILE, &given_limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){given_limit.rlim_max, given_limit.rlim_max});
}

/* Adds our addresses to the hosts that skip any proxy, one by one: few programs read ranges. */
static void bypass_proxies(int hosts) {
    const char *given = getenv("no_proxy");
    if (!given || !*given)
        given = getenv("NO_PROXY");
    char *list;
    size_t size;
    FILE *stream = must(open_memstream(&list, &size));
    fputs(given ? given : "", stream);
    if (!given || strcmp(given, "*") != 0) { /* a star means "all" only when it stands alone */
        fputs(given && *given ? ",localhost" : "localhost", stream);
        for (int i = 0; i < hosts; i++)
            fprintf(stream, ",%s", inet_ntoa((struct in_addr){htonl(INADDR_LOOPBACK + i)}));
    }
    fclose(stream);
    setenv("no_proxy", list, 1);
    setenv("NO_PROXY", list, 1);
    free(list);
}

static void start_command(char **command, const char *url, int hosts, const sigset_t *mask) {
    child = fork();
    if (child < 0)
        err(1, "cannot start %s", command[0]);
    if (child > 0)
        return;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    setrlimit(RLIMIT_NOFILE, &given_limit);
    sigprocmask(SIG_SETMASK, mask, NULL);
    setenv("PRACTICE_URL", url, 1);
    setenv("PRACTICE_HOST", "127.0.0.1", 1);
    setenv("PRACTICE_PORT", strrchr(url, ':') + 1, 1);
    bypass_proxies(hosts);
    execvp(command[0], command);
    int status = errno == ENOENT ? 127 : 126; /* as a shell would */
    warn("cannot run %s", command[0]);
    _exit(status);
}

/* A shell stops its loop or script only for a command that Ctrl-C has killed. */
static void die_of_interrupt(void) {
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    raise(SIGINT);
    sigprocmask(SIG_UNBLOCK, &interrupt, NULL);
}

static void on_signal(int fd, short events, void *base) {
    (void)events;
    struct signalfd_siginfo info;
    if (read(fd, &info, sizeof info) != sizeof info)
        return;
    int status;
    if (info.ssi_signo == SIGCHLD) {
        if (child && waitpid(child, &status, WNOHANG) == child) {
            exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
            if (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT)
                die_of_interrupt();
            event_base_loopbreak(base);
        }
    } else if (!child) {
        event_base_loopbreak(base);
    } else if (info.ssi_code != SI_KERNEL || info.ssi_signo == SIGHUP) {
        /* A key such as Ctrl-C has reached the command already, and must not count twice. */
        kill(child, (int)info.ssi_signo);
    }
}

int serve(struct event_base *base, int port, int hosts, char **command) {
    static const int handled[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGCHLD};
    sigset_t signals, given_mask;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof handled / sizeof *handled; i++)
        sigaddset(&signals, handled[i]);
    signal(SIGCHLD, SIG_DFL); /* if it came to us ignored, the command's status would be lost */
    sigprocmask(SIG_BLOCK, &signals, &given_mask);
    int fd = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    if (fd < 0)
        err(1, "cannot watch for signals");
    event_add(must(event_new(base, fd, EV_READ | EV_PERSIST, on_signal, base)), NULL);

    char url[32];
    snprintf(url, sizeof url, "http://127.0.0.1:%d", port);
    if (command) {
        start_command(command, url, hosts, &given_mask);
    } else {
        puts(url);
        fflush(stdout);
    }
    signal(SIGPIPE, SIG_IGN);
    return event_base_dispatch(base) < 0 ? 1 : exit_status;
}
