/* `make bench-tasks`: what a task costs in libawait, Go and asyncio, with no sockets involved. */
#include "bench.h"

#define RUNTIMES "await go-tasks uvloop"

static const scenario scenarios[] = {
    {"switch", "Two tasks yield; tasks are spawned and joined by the 100; two pass a message",
     RUNTIMES, NO_SERVER, .patience = 6, .rounds = 5, .per_unit = true,
     .points = {{"yield", 8000000, .operation = "yield"},
                {"spawn", 4000000, .operation = "spawn"},
                {"hand-off", 4000000, .operation = "hand-off"}}},
    {"sleepers", "Tasks that are all asleep at once", RUNTIMES, NO_SERVER, .patience = 8,
     .points = {{"30,000", 30000, .operation = "sleep"},
                {"100,000", 100000, .operation = "sleep"}}},
    {0},
};

static const figure figures[] = {
    {"tasks-switch", "What it costs to change tasks", "switch", BARS, .panels = {CPU_NANO}},
    {"tasks-memory", "What a sleeping task keeps in memory", "sleepers", BARS,
     .panels = {MEMORY_EACH}},
    {0},
};

#define CHEAPER(job)                                                                               \
    {                                                                                              \
        job ": times cheaper than Go's", CPU_NANO, {"switch", job, "go-tasks"},                    \
            {"switch", job, "await"}, .least = 2                                                   \
    }

static const target targets[] = {
    CHEAPER("yield"),
    CHEAPER("spawn"),
    CHEAPER("hand-off"),
    {"resident memory of each of 30,000 sleepers",
     MEMORY_EACH,
     {"sleepers", "30,000", "await"},
     .most = 5},
    {"the same of 100,000 (needs Linux 6.13)",
     MEMORY_EACH,
     {"sleepers", "100,000", "await"},
     .most = 5},
    {0},
};

const suite tasks_suite = {
    "bench-tasks", "Await in C: the cost of a task", 80, 10, scenarios, figures, targets};
