#include "exercises.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

int read_status(int fd) {
    enum { LONGEST = 256 };
    char line[LONGEST + 1];
    size_t length = 0;
    char *end = NULL;
    while (!end) {
        if (length == LONGEST)
            return -EMSGSIZE;
        ssize_t size = recv(fd, line + length, LONGEST - length, 0);
        if (size < 0)
            return -errno;
        if (size == 0)
            return -EPROTO;
        end = memchr(line + length, '\n', size);
        length += size;
    }
    *end = '\0';
    int status;
    return sscanf(line, "HTTP/%*d.%*d %3d", &status) == 1 ? status : -EPROTO;
}
