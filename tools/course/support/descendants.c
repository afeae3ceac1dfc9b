#include "descendants.h"

#include <dirent.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *open_entry(const struct thread *thread, const char *name) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", thread->process, thread->id, name);
    return fopen(path, "re");
}

/* Returns false for a thread that has gone, or that the kernel started to serve io_uring. */
static bool read_status(struct thread *thread) {
    FILE *status = open_entry(thread, "status");
    if (!status)
        return false;
    for (char line[256]; fgets(line, sizeof line, status);) {
        char *value = line;
        const char *name = strsep(&value, "\t");
        if (!value)
            continue;
        if (strcmp(name, "Name:") == 0 && strncmp(value, "iou-wrk-", 8) == 0)
            break;
        if (strcmp(name, "State:") == 0)
            thread->state = *value;
        else if (strcmp(name, "RssAnon:") == 0 || strcmp(name, "RssShmem:") == 0)
            thread->resident_kib += strtol(value, NULL, 10);
        else if (strstr(name, "voluntary_ctxt_switches:"))
            thread->switches += strtol(value, NULL, 10);
    }
    fclose(status);
    return thread->state;
}

void for_each_thread(pid_t process, void (*visit)(const struct thread *, void *), void *arg) {
    char text[32];
    snprintf(text, sizeof text, "/proc/%d/task", process);
    struct dirent **entries;
    int count = scandir(text, &entries, NULL, NULL);
    for (int i = 0; i < count; i++) {
        struct thread thread = {.process = process,
                                .id = (pid_t)strtol(entries[i]->d_name, NULL, 10)};
        free(entries[i]);
        if (!thread.id || !read_status(&thread))
            continue;
        visit(&thread, arg);
        FILE *children = open_entry(&thread, "children");
        if (!children)
            continue;
        while (fscanf(children, "%31s", text) == 1)
            for_each_thread((pid_t)strtol(text, NULL, 10), visit, arg);
        fclose(children);
    }
    if (count >= 0)
        free(entries);
}
