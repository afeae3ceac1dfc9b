/* redis_client HOST PORT WORD...: sends one command to a Redis server, and prints the reply.
 * Redis's protocol mixes lines with counted strings, which may hold any bytes. */
#include <await.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

enum { TIMEOUT_SECONDS = 5 };

static int send_command(int fd, char **words, int count) {
    char *text;
    size_t size;
    FILE *command = open_memstream(&text, &size);
    if (!command)
        return -ENOMEM;
    fprintf(command, "*%d\r\n", count);
    for (int i = 0; i < count; i++)
        fprintf(command, "$%zu\r\n%s\r\n", strlen(words[i]), words[i]);
    int error = fclose(command) == 0 ? aw_send(fd, text, size, NULL) : -ENOMEM;
    free(text);
    return error;
}

static int print_string(aw_lines *input, size_t size) {
    char *string = malloc(size + 2); /* CRLF follows it */
    int error = string ? aw_read_exactly(input, string, size + 2, NULL) : -ENOMEM;
    if (!error) {
        string[size] = '\n';
        fwrite(string, 1, size + 1, stdout);
    }
    free(string);
    return error;
}

/* The first byte of a line says what it is. An array only announces more values. */
static int print_reply(aw_lines *input) {
    int error = 0;
    for (size_t values = 1; values > 0 && !error; values--) {
        char *line;
        if ((error = aw_read_line(input, &line, NULL)) || !line || !*line || input->unterminated)
            return error ? error : -EPROTO;
        long count = strtol(line + 1, NULL, 10);
        if (*line != '$' && *line != '*')
            printf("%s%s\n", *line == '-' ? "(error) " : "", line + 1);
        else if (count < 0)
            puts("(nil)");
        else if (*line == '$')
            error = print_string(input, (size_t)count);
        else
            values += (size_t)count;
    }
    return error;
}

static int word_count;

static int ask(void *arg) {
    char **argv = arg, buffer[4096];
    aw_lines input = {.buffer = buffer, .capacity = sizeof buffer};
    aw_deadline deadline;
    aw_deadline_begin(&deadline, TIMEOUT_SECONDS);
    int error = aw_connect_host(argv[1], strtoul(argv[2], NULL, 10), &input.fd);
    if (!error)
        error = send_command(input.fd, argv + 3, word_count);
    if (!error)
        error = print_reply(&input);
    aw_close(input.fd);
    return aw_deadline_end(&deadline, error);
}

int main(int argc, char **argv) {
    word_count = argc - 3;
    if (word_count < 1)
        errx(2, "usage: redis_client HOST PORT WORD...");
    int error = aw_run(ask, argv);
    if (error)
        errx(1, "%s", strerror(-error));
    return 0;
}
