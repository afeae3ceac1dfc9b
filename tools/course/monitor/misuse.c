/* A damaged list or a forgotten watch does its harm later, and somewhere else. So the first call
 * that breaks a rule of the headers is remembered. It is no fault by itself, and is shown only with
 * one that follows. */
#include <fcntl.h>
#include <string.h>

#include "internal.h"

struct link {
    struct link *next, *previous;
};

static struct {
    const char *text;
    const struct link *link; /* if it matters whose it is */
    struct backtrace backtrace;
} misuse;

static void remember(const char *text, const struct link *link) {
    if (!misuse.text) {
        misuse.text = text;
        misuse.link = link;
        misuse.backtrace = monitor_backtrace();
    }
}

bool monitor_print_misuse(void) {
    if (!misuse.text)
        return false;
    monitor_print("\nBefore that, %s, at:\n", misuse.text);
    monitor_print_history(&misuse.backtrace);
    if (misuse.link)
        monitor_print_address(misuse.link);
    return true;
}

/* ---- Lists ---- */

static bool has_pointers(const struct link *link) {
    return monitor_is_pointer(link->next) && monitor_is_pointer(link->previous);
}

static bool is_in_a_list(const struct link *link) {
    struct link next, previous;
    return has_pointers(link) && link->next != link &&
           monitor_peek(&next, link->next, sizeof next) && next.previous == link &&
           monitor_peek(&previous, link->previous, sizeof previous) && previous.next == link;
}

static void check_initialised(const struct link *link) {
    if (monitor_is_pointer(link) && !has_pointers(link))
        remember("a list or link was used that never had aw_list_init", link);
}

void __real_aw_list_append(struct link *list, struct link *link);
void __real_aw_list_remove(struct link *link);
bool __real_aw_list_empty(const struct link *list);

void __wrap_aw_list_append(struct link *list, struct link *link) {
    check_initialised(list);
    if (monitor_is_pointer(link) && is_in_a_list(link))
        remember("a link was appended while it was still in a list", NULL);
    monitor_trace("append", monitor_running, "%p %p", (void *)link, (void *)list);
    __real_aw_list_append(list, link);
}

void __wrap_aw_list_remove(struct link *link) {
    check_initialised(link);
    monitor_trace("remove", monitor_running, "%p", (void *)link);
    __real_aw_list_remove(link);
}

bool __wrap_aw_list_empty(const struct link *list) {
    check_initialised(list);
    return __real_aw_list_empty(list);
}

/* ---- Watches ---- */

/* The first mistake is likely to have a low number. CLOSED is by the reader, and not by libcurl. */
static enum { UNWATCHED, WATCHED, CLOSED } watched[1024];

static bool is_followed(int fd) {
    return fd >= 0 && fd < (int)(sizeof watched / sizeof *watched);
}

int __real_aw_watch(void *loop, int fd, unsigned events, void (*ready)(void), void *arg);
void __real_aw_unwatch(void *loop, int fd);
void __real_aw_loop_destroy(void *loop);

int __wrap_aw_watch(void *loop, int fd, unsigned events, void (*ready)(void), void *arg) {
    int error = __real_aw_watch(loop, fd, events, ready, arg);
    if (!error && is_followed(fd))
        watched[fd] = WATCHED;
    return error;
}

void __wrap_aw_unwatch(void *loop, int fd) {
    if (is_followed(fd) && watched[fd] == CLOSED && fcntl(fd, F_GETFD) < 0)
        monitor_fail("It closed a descriptor before its aw_unwatch.\n"
                     "Unwatch first. Once it is closed, its number may be another socket's.");
    if (is_followed(fd))
        watched[fd] = UNWATCHED;
    __real_aw_unwatch(loop, fd);
}

void __wrap_aw_loop_destroy(void *loop) {
    memset(watched, 0, sizeof watched);
    __real_aw_loop_destroy(loop);
}

void monitor_check_unwatched(int fd) {
    if (!is_followed(fd) || watched[fd] == UNWATCHED)
        return;
    watched[fd] = CLOSED;
    remember("a descriptor that was still watched was closed, with no aw_unwatch", NULL);
}
