/* Linked into the reader's fetch when it is checked. */
#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

int __real_socket(int family, int type, int protocol);

/* A small buffer, so that a long request really does take several sends. */
int __wrap_socket(int family, int type, int protocol) {
    int fd = __real_socket(family, type, protocol);
    if (fd >= 0)
        setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){4096}, sizeof(int));
    return fd;
}

static int count_sockets(void) {
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    struct stat status;
    for (struct dirent *entry; folder && (entry = readdir(folder));)
        count += fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 && S_ISSOCK(status.st_mode);
    if (folder)
        closedir(folder);
    return count;
}

static int inherited;

static void on_alarm(int number) {
    static const char text[] = "It hung, and was stopped. Look for a call that blocks, a loop that "
                               "never ends, or a watch or timer that is never removed.\n";
    _exit(write(STDERR_FILENO, text, sizeof text - 1) < 0 ? 1 : 128 + number);
}

__attribute__((constructor)) static void begin(void) {
    inherited = count_sockets();
    const char *seconds = getenv("STEP_SECONDS");
    signal(SIGALRM, on_alarm);
    alarm(seconds ? strtol(seconds, NULL, 10) : 0);
}

__attribute__((destructor)) static void end(void) {
    int leaked = count_sockets() - inherited;
    if (leaked > 0) {
        fprintf(stderr,
                "It leaks descriptors: %d sockets are still open at the end. Close each "
                "on every path, the failing ones too.\n",
                leaked);
        _exit(EXIT_FAILURE + 100);
    }
}
