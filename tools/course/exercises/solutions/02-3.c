#include "exercises.h"

#include <errno.h>
#include <sys/socket.h>

static ssize_t receive(int fd, char *buffer, size_t room) {
    ssize_t size = recv(fd, buffer, room, 0);
    if (size < 0)
        return -errno;
    return size == 0 ? -EPROTO : size;
}

int receive_step(int fd, struct message *message) {
    while (message->state == LENGTH) {
        char byte = 0;
        ssize_t size = receive(fd, &byte, 1);
        if (size < 0)
            return size;
        if (byte == ':')
            message->state = BODY;
        else if (byte >= '0' && byte <= '9')
            message->length = message->length * 10 + (byte - '0');
        else
            return -EPROTO;
        if (message->length > sizeof message->body)
            return -EMSGSIZE;
    }
    while (message->received < message->length) {
        size_t missing = message->length - message->received;
        ssize_t size = receive(fd, message->body + message->received, missing);
        if (size < 0)
            return size;
        message->received += size;
    }
    message->state = COMPLETE;
    return 0;
}
