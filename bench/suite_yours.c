/* `make bench-yours`: the reader's programs beside asyncio and the stage most like them. */
#include "suite.h"

static const scenario scenarios[] = {
    {"ten", "Ten URLs, each answered after 180 ms", "nearest py-asyncio", .time_limit = 3,
     .records = true, .points = {{"10 URLs", 10, .delay = 180}}},
    {"many", "900 URLs at once, each answered after 100 ms", "nearest py-asyncio", .time_limit = 2,
     .records = true, .points = {{"900 URLs", 900, .delay = 100}}},
    {"cost", "Replies of 1 KiB on kept-alive connections, 100 in flight", "06 aiohttp",
     .cost = CPU_PER_REQUEST, .time_limit = 4, .points = {{"-c 100", 15000, .limit = 100}}},
    {"server", "A keep-alive HTTP server on one core, under wrk", "your-server uvloop-server",
     NO_SERVER, .cost = CPU_PER_REQUEST, .time_limit = 7,
     .skip_if = "grep -qs 'aw_accept *(' \"$WORK\"/project/chat/*.c || echo comes with step "
                "13; " NEEDS_WRK,
     .points = {{"100 clients", .limit = 100}}},
    {0},
};

static const figure figures[] = {
    {"ten", "Do the waits overlap, and what does waiting cost?", "ten", BARS, .panels = {WALL, CPU},
     .caption =
         "About 180 ms means that the waits overlap. CPU near the time means that it spins."},
    {"many", "What many URLs at once cost", "many", BARS, .panels = {CPU, MEMORY},
     .caption = "This is the cost of keeping each wait."},
    {"cost", "What one request costs", "cost", BARS, .panels = {CPU_PER_REQUEST, MEMORY},
     .caption = "It takes step 12's kept-alive connections to come near stage 06."},
    {"server", "What it costs to serve a request", "server", BARS,
     .panels = {CPU_PER_REQUEST, MEMORY},
     .caption = "Both serve the same requests, from the same load."},
    {0},
};

static const target targets[] = {{0}};

const suite yours_suite = {
    "bench-yours", "Await in C: your program", 60, 2, scenarios, figures, targets, NULL};
