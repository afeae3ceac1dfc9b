// What stage 01's exercises define. Each one's task is at the top of its own file.
#ifndef EXERCISES_H
#define EXERCISES_H

#include <stddef.h>

int send_all(int fd, const char *data, size_t size);

int read_status(int fd);

enum { MAX_THREADS = 16 };
void run_pool(int thread_count, int job_count, void (*job)(int index));

#endif
