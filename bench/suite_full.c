/* `make bench-full`: stage 06 and awfetch beside the strongest peers, mostly against nginx. */
#include "suite.h"

#define CLIENTS "06 06-curl awfetch go aiohttp "
#define SAME_LIBCURL "awfetch system-curl awfetch-curl curl "
#define RETRYING "awfetch go aiohttp curl"
#define SAVERS "curl system-curl wget2-list aria2"
#define PEERS "go aiohttp curl"

enum { MESSY_HOSTS = 500 };

static url_health messy_hosts(long index) {
    static const url_health cycle[20] = {
        [3] = SILENT, [9] = REFUSES_CONNECTIONS, [16] = ALWAYS_429};
    return cycle[index % MESSY_HOSTS % 20];
}

static url_health first_ten(long index) {
    return index < 10 ? ALWAYS_429 : HEALTHY;
}

static url_health every_twentieth(long index) {
    return index % 20 == 19 ? ALWAYS_429 : HEALTHY;
}

#define MESSY_LIST                                                                                 \
    "50,000", 50000, .limit = 100, .delay = 10, .hosts = MESSY_HOSTS, .health = messy_hosts,       \
                     .thorough = true

/* curl --parallel sits out beyond 300 in flight, which older versions cannot exceed. Crowds are
 * spread over four addresses, since one listener's backlog holds only 4,096. */
static const scenario scenarios[] = {
    {"small", "Replies of 1 KiB, 100 in flight",
     "06 reference 06-curl " SAME_LIBCURL "go aiohttp wrk", NGINX, .cost = CPU_PER_REQUEST,
     .time_limit = 12, .points = {{"1 KiB", 50000, .limit = 100}}},
    {"large", "Larger replies: 100 in flight of 100 KiB, or 10 of 10 MB", CLIENTS "curl", NGINX,
     .cost = CPU_PER_REQUEST, .time_limit = 8,
     .points = {{"100 KiB", 10000, .limit = 100, .bytes = 102400},
                {"10 MB", 200, .limit = 10, .bytes = 10000000}}},
    {"flight", "Replies of 1 KiB, with fewer and more in flight", CLIENTS "curl", NGINX,
     .cost = CPU_PER_REQUEST, .time_limit = 8, .rounds = 2,
     .points = {{"-c 1", 10000, .limit = 1, .thorough = true},
                {"-c 1000", 20000, .limit = 1000, .who = CLIENTS}}},
    {"crowd", "50,000 URLs of 100 ms, 10,000 in flight", CLIENTS, NGINX, .time_limit = 25,
     .points = {{"-c 10000", 50000, .limit = 10000, .delay = 100, .hosts = 4, .thorough = true}}},
    {"hosts", "Replies of 1 KiB from a thousand hosts, 100 in flight", CLIENTS "curl", NGINX,
     .cost = CPU_PER_REQUEST, .time_limit = 10, .rounds = 2,
     .points = {{"1,000 hosts", 15000, .limit = 100, .hosts = 1000}}},
    {"tls", "Replies of 1 KiB over TLS and HTTP/1.1, 100 in flight", SAME_LIBCURL "go aiohttp",
     NGINX_TLS, .cost = CPU_PER_REQUEST, .time_limit = 12,
     .points = {{"TLS", 25000, .limit = 100}}},
    {"http2", "Replies of 1 KiB over HTTP/2, 100 in flight", SAME_LIBCURL "go", NGINX_HTTP2,
     .cost = CPU_PER_REQUEST, .time_limit = 10, .points = {{"HTTP/2", 25000, .limit = 100}}},
    /* Debian's curl loads its CA certificates for each connection, so it gets a shorter list. */
    {"handshakes", "A new TLS connection for each request, verified against the system's CA bundle",
     "awfetch awfetch-curl " PEERS, NGINX_TLS, .cost = CPU_PER_REQUEST, .time_limit = 10,
     .points = {{"1,500", 1500, .limit = 10, .query = "close=1"},
                {"100", 100, .limit = 10, .query = "close=1", .who = "awfetch system-curl"}}},
    {"tail", "2,000 URLs, most answered in 20 ms and a few in a second, 100 in flight",
     CLIENTS "curl", NGINX, LONG_TAILED, .time_limit = 6, .rounds = 1,
     .points = {{"long tail", 2000, .limit = 100, .delay = 1000, .thorough = true}}},
    {"crawl", "Crawls of four manuals, 8 in flight, on every core", "awfetch-crawl wget2", NGINX,
     .time_limit = 25, .rounds = 5, .both_cores = true,
     .points = {{"Python", 0, .limit = 8, .who = "awfetch-crawl wget2 aiohttp-lxml scrapy"},
                {"git", 0, .limit = 8},
                {"PostgreSQL", 0, .limit = 8},
                {"SQLite", 0, .limit = 8}}},
    {"save", "Saving into an empty folder, 8 in flight, on every core", "awfetch " SAVERS, NGINX,
     .time_limit = 10, .rounds = 5, .saves = true, .both_cores = true,
     .points = {{"one file of 400 MB", 1, .limit = 8, .bytes = 400000000},
                {"4,000 of 30 kB", 4000, .limit = 8, .bytes = 30000}}},
    {"save-crawl", "Saving a crawl into an empty folder, 8 in flight, on every core",
     "awfetch-crawl wget2", NGINX, .time_limit = 10, .rounds = 5, .saves = true, .both_cores = true,
     .points = {{"Python", 0, .limit = 8}, {"PostgreSQL", 0, .limit = 8}}},
    {"coroutines", "URLs of 100 ms, all at once: callbacks against coroutines", "04 05", NGINX,
     .time_limit = 10, .rounds = 11,
     .points = {{"1,000", 1000, .delay = 100}, {"10,000", 10000, .delay = 100, .hosts = 4}}},
    {"limited", "200 URLs of 20 ms, 20 in flight, where the server allows 10; all retry", RETRYING,
     .time_limit = 10, .rounds = 2, .retries = 8,
     .points = {{"429", 200, .limit = 20, .delay = 20, .query = "limit=10", .may_fail = "curl"}}},
    {"flaky",
     "A 503 at the first try for a tenth of 2,000 URLs of 20 ms, and for all of 200; 100 in flight",
     RETRYING, .time_limit = 10, .rounds = 2, .retries = 8,
     .points = {{"a tenth", 2000, .limit = 100, .delay = 20, .fail_every = 10},
                {"all", 200, .limit = 100, .fail_every = 1}}},
    {"stuck",
     "1,000 URLs of 5 ms on one host, 6 in flight; some always get 429. Until the rest are done",
     RETRYING, .time_limit = 25, .rounds = 1, .retries = 3, .until_healthy = true,
     .points = {{"the first ten", 1000, .limit = 6, .delay = 5, .health = first_ten},
                {"every 20th", 1000, .limit = 6, .delay = 5, .health = every_twentieth,
                 .thorough = true}}},
    {"quota", "1,000 URLs of 20 ms, 6 in flight, where the server allows 50 a second", "awfetch go",
     .cost = RATE, .time_limit = 35, .rounds = 1, .retries = 8,
     .points = {{"50 a second", 1000, .limit = 6, .delay = 20, .query = "rate=50",
                 .thorough = true}}},
    {"million", "Long lists, 100 in flight", "awfetch", NGINX, .cost = CPU_PER_REQUEST,
     .time_limit = 45,
     .points = {{"100,000", 100000, .limit = 100},
                {"1,000,000", 1000000, .limit = 100, .thorough = true}}},
    {"messy",
     "50,000 URLs on 500 hosts, 75 of them silent or refusing. Until the healthy ones are done",
     RETRYING, .time_limit = 30, .rounds = 1, .retries = 3, .until_healthy = true,
     .points = {{MESSY_LIST}}},
    {"messy-end", "The messy list, until the run ends by itself", "awfetch", .time_limit = 180,
     .rounds = 1, .retries = 3, .points = {{MESSY_LIST}}},
    {0},
};

#define COMPARE(name, words, ...) "full-" name, words, name, BARS, .panels = {__VA_ARGS__}
#define COST BARS, .panels = {CPU_PER_REQUEST, MEMORY}

static const figure figures[] = {
    {"full-small", "What one request costs", "small", COST,
     .who = "06 reference go aiohttp curl wrk",
     .caption = "wrk does little but send and receive, so it marks the kernel's share."},
    {"full-libcurl", "awfetch and curl on the system's libcurl, and both on a newer one", "small",
     COST, .who = SAME_LIBCURL, .caption = "Compare the pairs that share a libcurl."},
    {"full-100k", "What a body of 100 KiB costs", "large", COST, .point = "100 KiB",
     .caption = "Copying the bytes starts to outweigh the request."},
    {"full-10m", "What a body of 10 MB costs", "large", COST, .point = "10 MB",
     .caption = "Nearly all of this is copying."},
    {"full-single", "One request at a time", "flight", COST, .point = "-c 1", .unpublished = true,
     .caption = "With one request in flight, every response costs a wake-up."},
    {"full-flight", "A thousand in flight", "flight", COST, .point = "-c 1000", .unpublished = true,
     .caption = "Compare it with 100 in flight, above."},
    {COMPARE("crowd", "Ten thousand in flight", CPU, MEMORY),
     .caption = "This shows what each request in flight needs to be kept."},
    {"full-hosts", "A thousand hosts", "hosts", COST,
     .caption = "Few connections can be reused here."},
    {"full-tls", "What a request costs over TLS", "tls", COST,
     .caption = "Connections are kept, so this is encryption and not handshakes."},
    {"full-http2", "What a request costs over HTTP/2", "http2", COST,
     .caption = "All the requests share a connection."},
    {"full-handshakes", "What a new TLS connection costs", "handshakes", COST, .point = "1,500",
     .caption = "This is mostly the TLS library's cost."},
    {COMPARE("tail", "A few slow replies among many", WALL, CPU), .unpublished = true,
     .caption = "A slow response should hold only its own slot."},
    {COMPARE("crawl", "Crawling a real site", CPU, WALL), .point = "Python",
     .caption = "Finding the links is most of the work."},
    {"full-sites", "Crawling four sites", "crawl", BARS, .panels = {CPU, WALL},
     .who = "awfetch-crawl wget2",
     .caption = "The lead depends on the site: look for the smallest."},
    {COMPARE("save", "Saving files", WALL, CPU),
     .caption = "The file system's work is part of every bar."},
    {COMPARE("save-crawl", "Saving a crawl", WALL, CPU), .unpublished = true,
     .caption = "The same crawls, with the file system's work added."},
    {COMPARE("coroutines", "What a stack for each URL costs", CPU, MEMORY), .unpublished = true,
     .caption = "The difference is making and freeing the stacks."},
    {COMPARE("limited", "A server that limits concurrency", WALL, REFUSED_SHARE),
     .caption = "Time saved can be bought with requests refused."},
    {COMPARE("flaky", "A server that fails at first", WALL),
     .caption = "The time is mostly backoff."},
    {COMPARE("stuck", "Do refused URLs hold up the rest?", WALL),
     .caption = "The clock stops when the healthy URLs are done."},
    {COMPARE("quota", "A server that limits the rate", RATE, REFUSED_SHARE),
     .caption = "The best is a rate near 50, with few refused."},
    {"full-million", "Ten times the list", "million", COST, .unpublished = true,
     .caption = "Neither the cost of a URL nor the memory should grow."},
    {COMPARE("messy", "Do bad hosts hold up the good ones?", WALL),
     .caption = "The clock stops when the healthy URLs are done."},
    {0},
};

#define BEATS(who, curl, words, scene, job)                                                        \
    words ", times less CPU than curl on that libcurl", who, CPU_PER_REQUEST, scene, job, curl,    \
        .least = 1

#define CRAWLS(site)                                                                               \
    "crawl of " site "'s manual, times less CPU than wget2", "awfetch-crawl", CPU, "crawl", site,  \
        "wget2", .least = 2
#define SAVES(who, peers, scene, job)                                                              \
    {                                                                                              \
        "saving " job ", times faster than the best peer",                                         \
        who,                                                                                       \
        WALL,                                                                                      \
        scene,                                                                                     \
        job,                                                                                       \
        peers,                                                                                     \
        .least = 1.2},                                                                             \
    {                                                                                              \
        "saving " job ", times less CPU than the best peer", who, CPU, scene, job, peers,          \
            .least = 1.2                                                                           \
    }

static const target targets[] = {
    {"times less CPU per request than Go", "06", CPU_PER_REQUEST, "small", .against = "go",
     .least = 3},
    {"times less CPU than the best of Go, aiohttp and curl", "06", CPU_PER_REQUEST, "small",
     .against = PEERS, .least = 2},
    {"CPU per request, as a multiple of wrk's", "06", CPU_PER_REQUEST, "small", .against = "wrk",
     .most = 1.5},
    {"times less CPU per request than Go", "reference", CPU_PER_REQUEST, "small", .against = "go",
     .least = 2},
    {"10,000 in flight, times less CPU than the best peer", "06", CPU, "crowd",
     .against = "go aiohttp", .least = 2},
    {"10,000 in flight, times less memory than the best peer", "06", MEMORY, "crowd",
     .against = "go aiohttp", .least = 3},
    {"10,000 in flight, times faster than the best peer", "awfetch", WALL, "crowd",
     .against = "go aiohttp", .least = 1},
    {"CPU as a multiple of stage 04's, 1,000 URLs", "05", CPU, "coroutines", "1,000", "04",
     .most = 1.15},
    {"CPU as a multiple of stage 04's, 10,000 URLs", "05", CPU, "coroutines", "10,000", "04",
     .most = 1.15},
    {BEATS("awfetch", "system-curl", "plain HTTP", "small", "1 KiB")},
    {BEATS("awfetch", "system-curl", "TLS", "tls", "TLS")},
    {BEATS("awfetch", "system-curl", "HTTP/2", "http2", "HTTP/2")},
    {BEATS("awfetch", "system-curl", "new connections", "handshakes", "100")},
    {BEATS("awfetch-curl", "curl", "plain HTTP", "small", "1 KiB")},
    {BEATS("awfetch-curl", "curl", "TLS", "tls", "TLS")},
    {BEATS("awfetch-curl", "curl", "HTTP/2", "http2", "HTTP/2")},
    {BEATS("awfetch-curl", "curl", "new connections", "handshakes", "1,500")},
    {"crawl, times less CPU than the best peer", "awfetch-crawl", CPU, "crawl", "Python",
     .against = "wget2 aiohttp-lxml scrapy", .least = 2},
    {CRAWLS("git")},
    {CRAWLS("PostgreSQL")},
    {CRAWLS("SQLite")},
    SAVES("awfetch", SAVERS, "save", "one file of 400 MB"),
    SAVES("awfetch", SAVERS, "save", "4,000 of 30 kB"),
    SAVES("awfetch-crawl", "wget2", "save-crawl", "Python"),
    SAVES("awfetch-crawl", "wget2", "save-crawl", "PostgreSQL"),
    {"a server that allows 10 at once", "awfetch", WALL, "limited", .most = 1700},
    {"a tenth fail at first", "awfetch", WALL, "flaky", "a tenth", .most = 1700},
    {"all fail at first", "awfetch", WALL, "flaky", "all", .most = 1700},
    {"the rest, when the first ten get 429", "awfetch", WALL, "stuck", "the first ten",
     .most = 3000},
    {"the rest, when every twentieth gets 429", "awfetch", WALL, "stuck", "every 20th",
     .most = 20000},
    {"rate under a limit of 50 a second", "awfetch", RATE, "quota", .least = 40},
    {"requests refused under that limit", "awfetch", REFUSED_SHARE, "quota", .most = 10},
    {"memory for a million URLs", "awfetch", MEMORY, "million", "1,000,000", .most = 64},
    {"CPU per URL for a million, as a multiple of 100,000's", "awfetch", CPU_PER_REQUEST, "million",
     "1,000,000", .against_point = "100,000", .most = 1.1},
    {"messy list, healthy URLs, times sooner than the best peer", "awfetch", WALL, "messy",
     .against = PEERS, .least = 2},
    {"messy list, the run ends by itself", "awfetch", WALL, "messy-end", .most = 180000},
    {0},
};

const suite full_suite = {
    "bench-full", "Await in C: the full comparison", 660, 14, scenarios, figures, targets, NULL};
