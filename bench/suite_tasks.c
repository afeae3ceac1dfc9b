/* `make bench-tasks`: what a task costs in libawait, Go and asyncio, alone and in a server. */
#include "suite.h"

#define RUNTIMES "await go-tasks uvloop"

static const scenario scenarios[] = {
    {"switch", "Two tasks yield; tasks are spawned and joined by the 100; two pass a message",
     RUNTIMES, NO_SERVER, .cost = CPU_PER_OPERATION, .time_limit = 8, .rounds = 5,
     .points = {{"yield", 8000000, .operation = "yield"},
                {"spawn", 4000000, .operation = "spawn"},
                {"hand-off", 4000000, .operation = "hand-off"}}},
    {"sleepers", "Tasks that are all asleep at once", RUNTIMES, NO_SERVER, .time_limit = 8,
     .rounds = 5,
     .points = {{"30,000", 30000, .operation = "sleep"},
                {"100,000", 100000, .operation = "sleep", .may_fail = "await"}}},
    {"server", "A keep-alive HTTP server on one core, under wrk with 100 and 10,000 connections",
     "await-server reference-server threads-server libuv-server go-server uvloop-server", NO_SERVER,
     .skip_if = NEEDS_WRK, .cost = CPU_PER_REQUEST, .time_limit = 15, .rounds = 5,
     .points = {{"100", .limit = 100},
                {"10,000", .limit = 10000, .may_fail = "threads-server", .thorough = true}}},
    {0},
};

static const figure figures[] = {
    {"tasks-switch", "What it costs to switch tasks", "switch", BARS, .panels = {CPU_PER_OPERATION},
     .caption = "No socket is involved: this is the scheduler alone."},
    {"tasks-memory", "What sleeping tasks cost", "sleepers", BARS, .panels = {MEMORY_PER_TASK, CPU},
     .caption = "A stack takes at least a page, which the kernel has to map and clear."},
    {"tasks-server", "What it costs to serve a request", "server", BARS,
     .panels = {CPU_PER_REQUEST, MEMORY},
     .caption = "Much of every bar is the kernel's work for one receive and one send."},
    {"tasks-c10k", "A task or a thread for each of 100 and 10,000 clients", "server", BARS,
     .panels = {CPU_PER_REQUEST, MEMORY}, .who = "await-server threads-server",
     .caption = "See how each grows from 100 clients to 10,000."},
    {0},
};

#define CHEAPER(job, times)                                                                        \
    job ", times cheaper than the best of Go and asyncio", "await", CPU_PER_OPERATION, "switch",   \
        job, "go-tasks uvloop", .least = (times)
#define SERVING(job, words, peer)                                                                  \
    job " connections, " words, "await-server", CPU_PER_REQUEST, "server", job, peer
#define REFERENCE(job)                                                                             \
    job " connections, CPU as a multiple of libawait's", "reference-server", CPU_PER_REQUEST,      \
        "server", job, "await-server", .most = 1.15, .with_range = true

static const target targets[] = {
    {CHEAPER("yield", 8)},
    {CHEAPER("spawn", 2)},
    {CHEAPER("hand-off", 2)},
    {"memory for each of 30,000 sleepers", "await", MEMORY_PER_TASK, "sleepers", "30,000",
     .most = 5},
    {"the same for 100,000 (needs Linux 6.13)", "await", MEMORY_PER_TASK, "sleepers", "100,000",
     .most = 5},
    {"CPU for 100,000 sleepers, as a multiple of Go's", "await", CPU, "sleepers", "100,000",
     "go-tasks", .most = 1},
    {SERVING("100", "times less CPU than Go", "go-server"), .least = 2, .with_range = true},
    {SERVING("10,000", "times less CPU than Go", "go-server"), .least = 2, .with_range = true},
    {SERVING("100", "CPU as a multiple of libuv's", "libuv-server"), .most = 1.1},
    {SERVING("10,000", "CPU as a multiple of libuv's", "libuv-server"), .most = 1.1},
    {REFERENCE("100")},
    {REFERENCE("10,000")},
    {0},
};

const suite tasks_suite = {
    "bench-tasks", "Await in C: the cost of a task", 400, 30, scenarios, figures, targets, NULL};
