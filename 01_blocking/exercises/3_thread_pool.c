// Exercise 01-3: a pool of threads
//
// While a thread sleeps in recv, another thread can run. So the oldest way to wait for several
// things is a pool: a few threads, each of which takes the next job whenever it is free.
//
// Make run_pool call job(0) to job(job_count - 1), each exactly once, on `thread_count` threads (1
// to MAX_THREADS), and return when all have finished. A slow job must hold up only its own thread.
// All you need of threads is this, and you may assume that none of it fails:
//
//     pthread_t thread;
//     pthread_create(&thread, NULL, work, arg);   runs void *work(void *arg) beside the caller
//     pthread_join(thread, NULL);                 sleeps until that work has returned
//
// Threads share memory, and two that run `next++` together may get the same number. With
// `atomic_int next`, atomic_fetch_add(&next, 1) adds one and returns the old value, in one step.
//
//     make exercise N=01-3        make hint N=01-3

#include "exercises.h"

#include <pthread.h>
#include <stdatomic.h>

void run_pool(int thread_count, int job_count, void (*job)(int index)) {
    // TODO: this runs one job at a time.
    for (int index = 0; index < job_count; index++)
        job(index);
}
