/* `make bench`: every stage beside its like in Python, against the practice server. */
#include "bench.h"

#define SOCKETS                                                                                    \
    "01 01-threads 01-processes 02 03 03-epoll 04 04-futures 05-generators 05 05-gather 06 "       \
    "py-blocking py-threads py-selectors py-asyncio "
#define LIBCURL                                                                                    \
    "01-curl 02-curl 03-curl 04-curl 05-curl 06-curl "                                             \
    "httpx-sync httpx-gather httpx-completed httpx-semaphore aiohttp "
#define MANY_SOCKETS "01 01-threads 02 03 03-epoll 04 05 06 py-threads py-selectors py-asyncio "
#define MANY_LIBCURL "01-curl 03-curl 04-curl 06-curl httpx-gather aiohttp "
#define LIMITED(n) "-c " #n, 40, n, .delay = 40, .query = "limit=8"

static const scenario scenarios[] = {
    {"ten", "Ten URLs, each answered after 180 ms", SOCKETS LIBCURL, .patience = 5, .records = true,
     .traced = true, .points = {{"10 URLs", 10, .delay = 180}}},
    {"uneven", "Ten URLs, answered after anything up to 400 ms", "05-gather 05", .shape = SCATTERED,
     .patience = 3, .records = true, .traced = true, .points = {{"10 URLs", 10, .delay = 400}}},
    {"cost", "Replies of 1 KiB, 100 in flight on kept-alive connections",
     "06 06-curl aiohttp httpx-semaphore", .patience = 6, .per_unit = true,
     .points = {{"-c 100", 10000, .limit = 100}}},
    {"rate", "40 URLs of 40 ms from a server that answers 429 beyond 8 at once", "06",
     .patience = 5, .refusals = true,
     .points = {{LIMITED(1), .thorough = true},
                {LIMITED(2), .thorough = true},
                {LIMITED(5)},
                {LIMITED(10)},
                {LIMITED(50)}}},
    {"models", "500 URLs at once, each answered after 400 ms",
     "01-processes 01-threads 03-epoll 05 py-threads py-asyncio", .patience = 4,
     .points = {{"500 URLs", 500, .delay = 400}}},
    {"scan", "Many URLs at once, answered one by one over 400 ms", "03 03-epoll",
     .shape = SCATTERED, .records = true, .patience = 3,
     .points = {{"100 URLs", 100, .delay = 400, .thorough = true},
                {"1,000 URLs", 1000, .delay = 400},
                {"2,000 URLs", 2000, .delay = 400, .thorough = true}}},
    {"scale", "From 10 to 10,000 URLs at once, each answered after 100 ms",
     MANY_SOCKETS MANY_LIBCURL, .patience = 6, .growing = true, .records = true,
     .points = {{"10", 10, .delay = 100, .thorough = true},
                {"100", 100, .delay = 100},
                {"1,000", 1000, .delay = 100},
                {"10,000", 10000, .delay = 100, .thorough = true}}},
    {0},
};

#define TIMELINE_OF(id, words)                                                                     \
    { "timeline-" id, words, "ten", TIMELINE, .who = (id) }

static const figure figures[] = {
    {"ten",
     "Wait for ten URLs at once, and you wait only once",
     "ten",
     BARS,
     {WALL},
     .who = SOCKETS},
    {"ten-libcurl",
     "The same ten URLs through an HTTP library",
     "ten",
     BARS,
     {WALL},
     .who = LIBCURL},
    {"sum-of-waits", "Blocking: the waits add up\nAn event loop: the waits overlap", "ten",
     TIMELINE, .who = "01 03"},
    {"spinning",
     "What it costs to wait",
     "ten",
     BARS,
     {CORE},
     .who = "01 01-threads 02 03 03-epoll 04 05 06"},
    TIMELINE_OF("01", "Stage 01: one URL after another"),
    TIMELINE_OF("02", "Stage 02: all at once, asking each socket in turn"),
    TIMELINE_OF("03", "Stage 03: all at once, asleep in select"),
    TIMELINE_OF("04", "Stage 04: all at once, with callbacks"),
    TIMELINE_OF("05", "Stage 05: all at once, a coroutine each"),
    TIMELINE_OF("06", "Stage 06: ten permits for ten URLs"),
    {"gather",
     "gather: every result waits for the slowest\nas_completed: each result as soon as it is done",
     "uneven", TIMELINE, .who = "05-gather 05"},
    {"cost", "What one request costs", "cost", BARS, .panels = {CPU_EACH, MEMORY}},
    {"rate", "More at once is faster, until the server says no", "rate", BARS,
     .panels = {WORK, REJECTED}},
    {"models", "A process, a thread or a task for each wait", "models", BARS,
     .panels = {MEMORY_EACH, CPU_EACH}},
    {"select-epoll", "select looks at every socket, epoll only at the ready ones", "scan", BARS,
     .panels = {CPU}},
    {"scale",
     "How the cost grows: bare sockets",
     "scale",
     LINES,
     {WORK, CPU, MEMORY},
     .who = MANY_SOCKETS},
    {"scale-libcurl",
     "How the cost grows: HTTP libraries",
     "scale",
     LINES,
     {WORK, CPU, MEMORY},
     .who = MANY_LIBCURL},
    {0},
};

static const target targets[] = {
    {"times faster than stage 01 on ten URLs",
     WALL,
     {"ten", .who = "01"},
     {.scenario = "ten"},
     .least = 9,
     .each = "02 03 04 05 06"},
    {"uses a whole core while it waits", CORE, {.scenario = "ten"}, .least = 90, .each = "02"},
    {"share of a core while it waits", CORE, {.scenario = "ten"}, .most = 5, .each = "03 04 05 06"},
    {"10,000 URLs at once", WALL, {"scale", .point = "10,000"}, .each = "03-epoll 04 05"},
    {"times less CPU a request than aiohttp on uvloop",
     CPU_EACH,
     {"cost", .who = "aiohttp"},
     {.scenario = "cost"},
     .least = 4,
     .each = "06"},
    {0},
};

const suite course_suite = {"bench", "Await in C: the six stages", 160, 4, scenarios, figures,
                            targets};
