/* `make bench`: every stage beside its counterpart in Python, against the practice server. */
#include "suite.h"

#define EVERYONE                                                                                   \
    "01 01-threads 01-processes 02 03 03-epoll 03-uring 04 04-futures 05-generators 05 05-gather " \
    "06 01-curl 02-curl 03-curl 04-curl 05-curl 06-curl py-blocking py-threads py-selectors "      \
    "py-asyncio httpx-sync httpx-gather httpx-completed httpx-semaphore aiohttp"
#define STAGES "01 02 03 04 05 06 "
#define LIMITED(n) "-c " #n, 40, n, .delay = 40, .query = "limit=8"

static const scenario scenarios[] = {
    {"one", "One URL, answered at once", EVERYONE, .time_limit = 5, .rounds = 9,
     .points = {{"1 URL", .count = 1}}},
    {"ten", "Ten URLs, each answered after 180 ms", EVERYONE, .time_limit = 5, .records = true,
     .traced = true, .points = {{"10 URLs", 10, .delay = 180}}},
    {"uneven", "Ten URLs, answered after anything up to 400 ms", "05-gather 05", .delays = UNIFORM,
     .time_limit = 3, .records = true, .traced = true, .points = {{"10 URLs", 10, .delay = 400}}},
    {"cost", "Replies of 1 KiB on kept-alive connections", "06 reference 06-curl aiohttp",
     .cost = CPU_PER_REQUEST, .time_limit = 10,
     .points = {{"-c 100", 30000, .limit = 100},
                {"-c 5", 4000, .limit = 5, .who = "06-curl httpx-semaphore"}}},
    {"rate", "40 URLs of 40 ms from a server that answers 429 beyond 8 at once", "06",
     .time_limit = 5,
     .points = {{LIMITED(1), .thorough = true},
                {LIMITED(2), .thorough = true},
                {LIMITED(5)},
                {LIMITED(10)},
                {LIMITED(50)}}},
    {"models", "500 URLs at once, each answered after 400 ms",
     "01-processes 01-threads 03-epoll 05 py-threads py-asyncio", .time_limit = 4,
     .points = {{"500 URLs", 500, .delay = 400}}},
    {"scan", "Many URLs at once, answered one by one over 400 ms", "03 03-epoll", .delays = UNIFORM,
     .records = true, .time_limit = 3,
     .points = {{"100 URLs", 100, .delay = 400, .thorough = true},
                {"1,000 URLs", 1000, .delay = 400},
                {"2,000 URLs", 2000, .delay = 400, .may_fail = "03", .thorough = true}}},
    /* strace slows a program that spins, which would then seem to make few calls. */
    {"calls", "500 URLs at once, each answered after 100 ms, under strace",
     "01-threads 03-epoll 03-uring 04 05", .skip_if = "strace true || echo needs strace",
     .cost = CALLS_PER_REQUEST, .time_limit = 5, .rounds = 1,
     .points = {{"500 URLs", 500, .delay = 100}}},
    {"uring", "5,000 URLs at once, each answered after 100 ms", "03-epoll 03-uring",
     .cost = CPU_PER_REQUEST, .time_limit = 5, .rounds = 5,
     .points = {{"5,000 URLs", 5000, .delay = 100, .thorough = true}}},
    {"scale", "More and more URLs at once, each answered after 100 ms",
     "01 01-threads 03-epoll 04 05 reference py-asyncio 04-curl 06-curl httpx-gather aiohttp",
     .time_limit = 11, .growing = true, .records = true,
     .points = {{"1", 1, .delay = 100},
                {"10", 10, .delay = 100},
                {"100", 100, .delay = 100, .thorough = true},
                {"1,000", 1000, .delay = 100},
                {"10,000", 10000, .delay = 100, .may_fail = "01-threads", .thorough = true}}},
    {0},
};

#define TIMELINE_OF(id, words, what)                                                               \
    "timeline-" id, words, "ten", TIMELINE, .who = (id), .caption = (what), .unpublished = true

static const figure figures[] = {
    {"summary", "Every stage, beside Python", "ten", BARS, .panels = {WALL, CPU},
     .who = STAGES "py-blocking py-asyncio", .leading = true, .unpublished = true,
     .caption = "Overlapping the waits saves the time, and sleeping through them saves the CPU."},
    {"one", "What it takes to start, fetch one URL and exit", "one", BARS, .panels = {WALL, MEMORY},
     .who = "01 06 06-curl py-blocking py-asyncio aiohttp",
     .caption = "What an interpreter or libcurl costs before any work is done. Every other figure "
                "includes it."},
    {"ten", "Wait for ten URLs at once, and you wait only once", "ten", BARS, .panels = {WALL},
     .who = STAGES "py-blocking py-asyncio",
     .caption = "Long bars wait for one reply after another, and short ones overlap the waits. The "
                "language hardly matters."},
    {"ten-libcurl", "The same ten URLs through an HTTP library", "ten", BARS, .panels = {WALL},
     .who = "01-curl 04-curl 06-curl httpx-sync httpx-gather aiohttp",
     .caption = "The same split: a library does not overlap the waits unless you ask it to."},
    {"sum-of-waits", "Blocking: the waits add up\nAn event loop: the waits overlap", "ten",
     TIMELINE, .who = "01 03",
     .caption = "No request is any faster in the lower half. They only wait at the same time."},
    {"spinning", "What it costs to wait", "ten", BARS, .panels = {CORE_SHARE}, .who = STAGES,
     .caption = "Stage 02 asks again and again. The others sleep until the kernel wakes them."},
    {TIMELINE_OF("01", "Stage 01: one URL after another",
                 "A staircase: each bar starts where the last one ended.")},
    {TIMELINE_OF("02", "Stage 02: all at once, polling each socket in turn",
                 "One wait for all ten. The picture cannot show the core that this burns.")},
    {TIMELINE_OF("03", "Stage 03: all at once, asleep in select", "The same shape, now asleep.")},
    {TIMELINE_OF("04", "Stage 04: all at once, with callbacks",
                 "The same shape: callbacks change the code, and not the waiting.")},
    {TIMELINE_OF("05", "Stage 05: all at once, a coroutine each",
                 "The same again, from code that reads like stage 01.")},
    {TIMELINE_OF("06", "Stage 06: ten permits for ten URLs", "With a permit each, nobody queues.")},
    {"gather",
     "gather: every result waits for the slowest\nas_completed: each result as soon as it is done",
     "uneven", TIMELINE, .who = "05-gather 05",
     .caption = "The requests are the same in both. Look at the dots, which are when each result "
                "is reported."},
    {"cost", "What one request costs, with 100 in flight", "cost", BARS,
     .panels = {CPU_PER_REQUEST, MEMORY}, .point = "-c 100",
     .caption = "With no waiting left to overlap, what remains is the work of each request."},
    {"cost-httpx", "The same program in C and on httpx, with 5 in flight", "cost", BARS,
     .panels = {CPU_PER_REQUEST, MEMORY}, .point = "-c 5",
     .caption = "The price of the usual Python client, for the program of stage 06."},
    {"rate", "More at once is faster, until the server says no", "rate", BARS,
     .panels = {WALL, REFUSED_SHARE},
     .caption = "Beyond 8 at once, the time saved is requests refused."},
    {"models", "A process, a thread or a task for each wait", "models", BARS,
     .panels = {MEMORY, CPU},
     .caption = "All of them overlap the waits. They differ in what each wait needs to be kept."},
    {"select-epoll", "select looks at every socket, epoll only at the ready ones", "scan", BARS,
     .panels = {CPU}, .caption = "Compare how the two grow. select cannot watch 2,000 at all."},
    {"calls", "How often each program calls the kernel", "calls", BARS,
     .panels = {CALLS_PER_REQUEST},
     .caption = "Stage 02 is left out: under strace it would spin far less than it does alone."},
    {"uring", "What a request costs on epoll and on io_uring", "uring", BARS,
     .panels = {CPU_PER_REQUEST, MEMORY},
     .caption = "Fewer calls need not mean less CPU, since the kernel does the same work."},
    {"scale", "How the time grows with the number of URLs", "scale", LINES, .panels = {WALL},
     .who = "01 01-threads 03-epoll 04 05 py-asyncio",
     .caption = "A flat line means that more URLs are free. It bends where the processor becomes "
                "the limit."},
    {"scale-memory", "How the memory grows with the number of URLs", "scale", LINES,
     .panels = {MEMORY}, .who = "01-threads 04 05 py-asyncio",
     .caption = "The gap between callbacks and coroutines is the stacks."},
    {"scale-libcurl", "How the time grows through an HTTP library", "scale", LINES,
     .panels = {WALL}, .who = "04-curl 06-curl httpx-gather aiohttp",
     .caption = "Look for where each line leaves the 100 ms that the server takes."},
    {0},
};

static const target targets[] = {
    {"memory for one URL", "01 06", MEMORY, "one", .most = 3},
    {"time for one URL, from start to exit", "01 06", WALL, "one", .most = 1.5},
    {"times faster than stage 01 on ten URLs", "02 03 04 05 06", WALL, "ten", .against = "01",
     .least = 9},
    {"uses a whole core while it waits", "02", CORE_SHARE, "ten", .least = 90},
    {"share of a core while it waits", "03 04 05 06", CORE_SHARE, "ten", .most = 5},
    {"times less CPU per request than aiohttp on uvloop", "06", CPU_PER_REQUEST, "cost", "-c 100",
     "aiohttp", .least = 4},
    {"10,000 URLs at once", "03-epoll 04 05", WALL, "scale", .point = "10,000"},
    {"times less CPU than asyncio for 10,000 URLs", "reference", CPU, "scale", "10,000",
     "py-asyncio", .least = 3},
    {0},
};

static const finding findings[] = {
    {"One after another, ten URLs of 180 ms took %s in stage 01, and %s in blocking Python.", WALL,
     "ten", "10 URLs", "01", "py-blocking"},
    {"All at once, they took %s in stage 05, and %s in asyncio.", WALL, "ten", "10 URLs", "05",
     "py-asyncio"},
    {"Your program took %s, to stage 05's %s.", WALL, "ten", "10 URLs", "yours", "05"},
    {"Stage 02 spins while it waits, and used %s of CPU. Stage 03 sleeps, and used %s.", CPU, "ten",
     "10 URLs", "02", "03"},
    {"For 1,000 URLs at once, stage 05 used %s of CPU, and asyncio %s.", CPU, "scale", "1,000",
     "05", "py-asyncio"},
    {"On kept-alive connections, a request took %s of CPU in stage 06, and %s in aiohttp.",
     CPU_PER_REQUEST, "cost", "-c 100", "06", "aiohttp"},
    {0},
};

const suite course_suite = {
    "bench", "Await in C: the six stages", 160, 4, scenarios, figures, targets, findings};
