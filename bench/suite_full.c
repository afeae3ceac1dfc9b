/* `make bench-full`: stage 06 and awfetch beside the strongest peers, against nginx. */
#include "bench.h"

#define LIBRARIES "06-curl awfetch go aiohttp "
#define CLIENTS "06 " LIBRARIES
#define RETRYING "awfetch go aiohttp curl"

/* curl --parallel sits out beyond 300 in flight, which older versions cannot exceed. Crowds are
 * spread over four addresses, since one listener's backlog holds only 4,096. */
static const scenario scenarios[] = {
    {"small", "Replies of 1 KiB, 100 in flight", CLIENTS "curl system-curl wrk", NGINX,
     .patience = 10, .per_unit = true, .points = {{"1 KiB", 50000, .limit = 100}}},
    {"large", "Larger replies: 100 in flight of 100 KiB, and 10 of 10 MB", CLIENTS "curl", NGINX,
     .patience = 6, .per_unit = true,
     .points = {{"100 KiB", 5000, .limit = 100, .bytes = 102400},
                {"10 MB", 60, .limit = 10, .bytes = 10000000}}},
    {"flight", "Replies of 1 KiB, with fewer and more in flight", CLIENTS "curl", NGINX,
     .patience = 6, .per_unit = true,
     .points = {{"-c 1", 5000, .limit = 1},
                {"-c 10", 10000, .limit = 10},
                {"-c 1000", 20000, .limit = 1000, .who = CLIENTS}}},
    {"crowd", "50,000 URLs of 100 ms, 10,000 in flight", CLIENTS, NGINX, .patience = 25,
     .points = {{"-c 10000", 50000, .limit = 10000, .delay = 100, .hosts = 4}}},
    {"hosts", "Replies of 1 KiB from a thousand hosts, 100 in flight", CLIENTS "curl", NGINX,
     .patience = 10, .per_unit = true,
     .points = {{"1,000 hosts", 10000, .limit = 100, .hosts = 1000}}},
    {"tls", "Replies of 1 KiB over TLS and HTTP/1.1, 100 in flight", LIBRARIES "curl", NGINX_TLS,
     .patience = 10, .per_unit = true, .points = {{"TLS", 20000, .limit = 100}}},
    {"http2", "Replies of 1 KiB over HTTP/2, 100 in flight", "06-curl awfetch go curl", NGINX_HTTP2,
     .patience = 10, .per_unit = true, .points = {{"HTTP/2", 20000, .limit = 100}}},
    {"handshakes", "200 new TLS connections, verified against the system's CA bundle",
     LIBRARIES "curl system-curl", NGINX_TLS, .patience = 15,
     .points = {{"200", 200, .limit = 10, .query = "close=1"}}},
    {"tail", "2,000 URLs, most answered in 20 ms and a few in a second, 100 in flight",
     CLIENTS "curl", NGINX, LONG_TAILED, .patience = 6,
     .points = {{"long tail", 2000, .limit = 100, .delay = 1000}}},
    {"limited", "200 URLs of 20 ms, 20 in flight, where the server allows 10; all retry", RETRYING,
     .patience = 10, .refusals = true,
     .points = {{"429", 200, .limit = 20, .delay = 20, .query = "limit=10"}}},
    {"flaky",
     "A 503 at the first try for a tenth of 2,000 URLs of 20 ms, and for all of 200; 100 in flight",
     RETRYING, .patience = 10, .refusals = true,
     .points = {{"a tenth", 2000, .limit = 100, .delay = 20, .fail_every = 10},
                {"all", 200, .limit = 100, .fail_every = 1}}},
    {"crawl", "A crawl of Python's documentation, 8 in flight, on every core",
     "awfetch-crawl aiohttp-lxml scrapy wget2", NGINX, .patience = 25, .both_cores = true,
     .points = {{"site", 0, .limit = 8}}},
    {"coroutines", "URLs of 100 ms, all at once: callbacks against coroutines", "04 05", NGINX,
     .patience = 10, .rounds = 21,
     .points = {{"1,000", 1000, .delay = 100}, {"10,000", 10000, .delay = 100, .hosts = 4}}},
    {"million", "Long lists, 100 in flight", "awfetch", NGINX, .patience = 38, .per_unit = true,
     .points = {{"100,000", 100000, .limit = 100}, {"1,000,000", 1000000, .limit = 100}}},
    {0},
};

#define COMPARE(name, words, ...)                                                                  \
    {                                                                                              \
        "full-" name, words, name, BARS, .panels = { __VA_ARGS__ }                                 \
    }

static const figure figures[] = {
    COMPARE("small", "What one request costs", CPU_EACH, MEMORY),
    {"full-100k",
     "What a body of 100 KiB costs",
     "large",
     BARS,
     {CPU_EACH, MEMORY},
     .point = "100 KiB"},
    {"full-10m", "What a body of 10 MB costs", "large", BARS, {CPU_EACH, MEMORY}, .point = "10 MB"},
    COMPARE("flight", "From one request at a time to a thousand", CPU_EACH, MEMORY),
    COMPARE("crowd", "Ten thousand at once", WORK, CPU, MEMORY),
    COMPARE("hosts", "A thousand hosts", CPU_EACH, MEMORY),
    COMPARE("tls", "What a request costs over TLS", CPU_EACH, MEMORY),
    COMPARE("http2", "What a request costs over HTTP/2", CPU_EACH, MEMORY),
    COMPARE("handshakes", "What new TLS connections cost", CPU, WORK),
    COMPARE("tail", "A few slow replies among many", WORK, CPU),
    COMPARE("limited", "A server that pushes back", WORK, REJECTED),
    COMPARE("flaky", "A server that fails", WORK, CPU),
    COMPARE("crawl", "Crawling a real site", WALL, MEMORY),
    COMPARE("coroutines", "What a stack for each URL costs", CPU, MEMORY),
    COMPARE("million", "Ten times the list", CPU_EACH, MEMORY),
    {0},
};

#define AGAINST(words, what, scene, peer, ours, factor)                                            \
    {                                                                                              \
        words, what, {scene, .who = (peer)}, {.scenario = (scene)}, .least = (factor),             \
                                                                    .each = (ours)                 \
    }

static const target targets[] = {
    AGAINST("times less CPU than the best of Go and curl", CPU_EACH, "small", "go curl system-curl",
            "06", 2),
    AGAINST("times less CPU than aiohttp", CPU_EACH, "small", "aiohttp", "06", 6),
    {"CPU a request, as a multiple of wrk's",
     CPU_EACH,
     {.scenario = "small"},
     {"small", .who = "wrk"},
     .most = 1.5,
     .each = "06"},
    AGAINST("10,000 in flight, times less CPU than Go", CPU, "crowd", "go", "06", 2),
    AGAINST("10,000 in flight, times less memory than Go", MEMORY, "crowd", "go", "06", 3),
    {"CPU as a multiple of stage 04's, 1,000 URLs",
     CPU,
     {"coroutines", .point = "1,000"},
     {"coroutines", "1,000", "04"},
     .most = 1.15,
     .each = "05"},
    {"CPU as a multiple of stage 04's, 10,000 URLs",
     CPU,
     {"coroutines", .point = "10,000"},
     {"coroutines", "10,000", "04"},
     .each = "05"},
    AGAINST("times less CPU than aiohttp", CPU_EACH, "small", "aiohttp", "awfetch", 2.5),
    AGAINST("times less CPU than curl on the same libcurl", CPU_EACH, "small", "system-curl",
            "awfetch", 1),
    AGAINST("10,000 in flight, times faster than aiohttp", WORK, "crowd", "aiohttp", "awfetch", 4),
    AGAINST("10,000 in flight, times faster than Go", WORK, "crowd", "go", "awfetch", 1),
    AGAINST("new TLS connections, times less CPU than the system's curl", CPU, "handshakes",
            "system-curl", "awfetch", 4),
    AGAINST("crawl, times faster than aiohttp with lxml", WORK, "crawl", "aiohttp-lxml",
            "awfetch-crawl", 3),
    AGAINST("crawl, times faster than Scrapy", WORK, "crawl", "scrapy", "awfetch-crawl", 10),
    {"memory for a million URLs",
     MEMORY,
     {"million", .point = "1,000,000"},
     .most = 64,
     .each = "awfetch"},
    {"CPU a URL for a million, as a multiple of 100,000's",
     CPU_EACH,
     {"million", .point = "1,000,000"},
     {"million", .point = "100,000"},
     .most = 1.1,
     .each = "awfetch"},
    {0},
};

const suite full_suite = {
    "bench-full", "Await in C: the full comparison", 570, 30, scenarios, figures, targets};
