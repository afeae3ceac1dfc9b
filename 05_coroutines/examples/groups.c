/* A tree of tasks in two groups. One task fails, and all the others are cancelled and joined. */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "aw_group.h"

struct file {
    const char *name;
    int seconds;
    int error; /* how its download is going to end */
};

static int download(void *arg) {
    const struct file *file = arg;
    aw_set_name(file->name);
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd < 0)
        return -errno;
    int error = aw_sleep(file->seconds);
    if (!error)
        error = file->error;
    close(fd);
    printf("%s: %s\n", file->name, strerror(-error));
    return error;
}

static int load_gallery(void *unused) {
    (void)unused;
    struct file cat = {"cat.png", 60, 0}, dog = {"dog.png", 60, 0};
    aw_group group;
    aw_group_open(&group);
    aw_spawn(&group, download, &cat);
    aw_spawn(&group, download, &dog);
    int error = aw_group_close(&group);
    printf("gallery: %s\n", strerror(-error));
    return error;
}

static int load_page(void *unused) {
    (void)unused;
    struct file text = {"text.html", 2, -ECONNRESET};
    double start = aw_now();
    aw_group group;
    aw_group_open(&group);
    aw_spawn(&group, download, &text);
    aw_spawn(&group, load_gallery, NULL);
    if (aw_sleep(1) == 0)
        aw_print_tasks(stdout);
    int error = aw_group_close(&group);
    printf("page: %s, after %.0f seconds\n", strerror(-error), aw_now() - start);
    return 0;
}

int main(void) {
    int error = aw_run_with(&(aw_options){.virtual_clock = true}, load_page, NULL);
    if (error)
        errx(1, "%s", strerror(-error));
    return 0;
}
