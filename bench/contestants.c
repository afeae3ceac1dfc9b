/* Everyone who competes. A stage has a hue of its own; peers are grey, brown or black. */
#include "bench.h"

#include <string.h>

#define STAGE(name, folder, words, rgb)                                                            \
    .id = (name), .label = (words), .colour = (rgb), .command = "\"$BUILD\"/" folder
#define PYTHON(name, script, words, rgb, its_version)                                              \
    .id = (name), .label = (words), .colour = (rgb), .version = (its_version),                     \
    .command = "\"$PYTHON\" bench/baselines/" script
#define BASELINE(...) PYTHON(__VA_ARGS__), .own_clock = true
#define PEER(name, words, rgb, its_version, line)                                                  \
    .id = (name), .label = (words), .colour = (rgb), .version = (its_version), .command = (line)

#define CPYTHON "\"$PYTHON\" -V"
#define MODULES(names) "\"$PYTHON\" bench/baselines/versions.py " names
#define GO(program) "test -x \"$BUILD\"/peers/" program " && \"$GO\" version | cut -d' ' -f3"
#define CURL_VERSION(curl) "v=$(" curl " -V) && echo $v | cut -d' ' -f1,2,5"
#define CURL(curl)                                                                                 \
    curl " -q --parallel --parallel-max $LIMIT --fail --fail-early --no-progress-meter"            \
         " --retry $RETRIES --cacert \"$CACERT\" --config \"$LIST\""
#define AWFETCH "awfetch --per-host $LIMIT"

static const contestant contestants[] = {
    {STAGE("01", "01_blocking/fetch", "01 blocking", 0xd62f2f), .sequential = true, .quick = true},
    {STAGE("01-threads", "01_blocking/fetch_threads", "01 threads", 0xf2762e), .limited = true,
     .quick = true},
    {STAGE("01-processes", "01_blocking/fetch_processes", "01 processes", 0x962040),
     .limited = true, .forks = true, .quick = true},
    {STAGE("01-curl", "01_blocking/fetch_curl", "01 libcurl, easy", 0xe87070), .sequential = true},
    {STAGE("02", "02_nonblocking/fetch", "02 spinning", 0xdda600), .quick = true},
    {STAGE("02-curl", "02_nonblocking/fetch_curl", "02 libcurl, spinning", 0xe6c04d)},
    {STAGE("03", "03_select_loop/fetch", "03 select", 0x7cb82f), .quick = true},
    {STAGE("03-epoll", "03_select_loop/fetch_epoll", "03 epoll", 0x1f7a3a), .quick = true},
    {STAGE("03-curl", "03_select_loop/fetch_curl", "03 libcurl, select", 0x62b56f)},
    {STAGE("04", "04_callbacks/fetch", "04 callbacks", 0x00a8b0), .quick = true},
    {STAGE("04-futures", "04_callbacks/fetch_futures", "04 futures", 0x0b7078)},
    {STAGE("04-curl", "04_callbacks/fetch_curl", "04 libcurl, callbacks", 0x45c0c7)},
    {STAGE("05", "05_coroutines/fetch", "05 coroutines", 0x2468e0), .quick = true},
    {STAGE("05-generators", "05_coroutines/fetch_generators", "05 generators", 0x4aa3e8)},
    {STAGE("05-gather", "05_coroutines/fetch_gather", "05 gather", 0x1b3f8f), .quick = true},
    {STAGE("05-curl", "05_coroutines/fetch_curl", "05 libcurl, coroutines", 0x6f9bef)},
    {STAGE("06", "06_semaphore/fetch", "06 semaphore", 0x8540d8), .limited = true, .quick = true},
    {STAGE("06-curl", "06_semaphore/fetch_curl", "06 libcurl, semaphore", 0xb283ea),
     .limited = true, .quick = true},
    {STAGE("awfetch", AWFETCH " --retries $RETRIES", "awfetch", 0xc42fa0), .limited = true,
     .quick = true},
    {STAGE("awfetch-crawl", AWFETCH " -c $LIMIT --quiet --crawl $URL", "awfetch", 0xc42fa0),
     .proof = BY_LOG, .quick = true},
    {STAGE("await", "peers/await-tasks", "libawait", 0x2468e0), .proof = BY_COUNT, .quick = true},
    {.id = "extra",
     .label = "your fetcher",
     .colour = 0xff2d87,
     .command = "\"$EXTRA\"",
     .quick = true},

    {BASELINE("py-blocking", "blocking.py", "Python, blocking", 0x9c8468, CPYTHON),
     .sequential = true},
    {BASELINE("py-threads", "threads.py", "Python, threads", 0xb5946a, CPYTHON), .limited = true},
    {BASELINE("py-selectors", "selector_loop.py", "Python, selectors", 0x8c96a3, CPYTHON)},
    {BASELINE("py-asyncio", "streams.py", "Python, asyncio", 0x4d5866, CPYTHON), .quick = true},
    {BASELINE("httpx-sync", "httpx_sync.py", "httpx, sync", 0x9c8468, MODULES("httpx")),
     .sequential = true},
    {BASELINE("httpx-gather", "httpx_async.py gather", "httpx, gather", 0xb5946a,
              MODULES("httpx"))},
    {BASELINE("httpx-completed", "httpx_async.py as_completed", "httpx, as_completed", 0x8c96a3,
              MODULES("httpx"))},
    {BASELINE("httpx-semaphore", "httpx_async.py semaphore", "httpx, semaphore", 0x7a5c3e,
              MODULES("httpx")),
     .limited = true, .divisor = 50},
    {BASELINE("aiohttp", "aiohttp_uvloop.py --retries $RETRIES", "aiohttp on uvloop", 0x4d5866,
              MODULES("aiohttp uvloop")),
     .limited = true, .quick = true},
    {PYTHON("aiohttp-lxml", "crawl_aiohttp.py $LIMIT $URL", "aiohttp with lxml", 0x4d5866,
            MODULES("aiohttp uvloop lxml")),
     .proof = BY_LOG, .quick = true},
    {PYTHON("scrapy", "crawl_scrapy.py $LIMIT $URL", "Scrapy", 0xb5946a, MODULES("scrapy")),
     .proof = BY_LOG},
    {PYTHON("uvloop", "tasks.py", "asyncio on uvloop", 0x4d5866, MODULES("uvloop")),
     .proof = BY_COUNT, .divisor = 40, .quick = true},

    {PEER("go", "Go net/http", 0x7d9bab, GO("go-fetch"),
          "\"$BUILD\"/peers/go-fetch --retries $RETRIES"),
     .limited = true, .quick = true},
    {PEER("go-tasks", "Go", 0x7d9bab, GO("go-tasks"), "\"$BUILD\"/peers/go-tasks"),
     .proof = BY_COUNT, .quick = true},
    {PEER("curl", "curl --parallel", 0x7a5c3e, CURL_VERSION("\"$CURL\""), CURL("\"$CURL\"")),
     .proof = BY_STATUS, .quick = true},
    {PEER("system-curl", "the system's curl", 0x9c8468, CURL_VERSION("/usr/bin/curl"),
          CURL("/usr/bin/curl")),
     .proof = BY_STATUS},
    {PEER("wget2", "wget2", 0x7a5c3e, "v=$(wget2 --version) && echo $v | cut -d' ' -f2,3",
          "wget2 --no-config --quiet --recursive --level=inf --no-parent --delete-after"
          " --ignore-tags=img,link,script,form,object --max-threads=$LIMIT"
          " --directory-prefix=\"$OUT\"/work/wget2 $URL"),
     .proof = BY_LOG, .quick = true},
    {PEER("wrk", "wrk (the limit)", 0x1f2328, "wrk -v | grep -o '^wrk [^ ]*'",
          "wrk --threads 1 --connections $LIMIT --duration 1 $URL"),
     .proof = BY_WRK, .quick = true},
};
enum { CONTESTANTS = sizeof contestants / sizeof *contestants };

const contestant *find_contestant(const char *id) {
    for (size_t i = 0; i < CONTESTANTS; i++)
        if (strcmp(contestants[i].id, id) == 0)
            return &contestants[i];
    die("no contestant is called %s", id);
}

const char *version_of(const contestant *who) {
    static struct { const char *command, *answer; } asked[CONTESTANTS];
    if (!who->version)
        return "";
    size_t i = 0;
    while (asked[i].command && strcmp(asked[i].command, who->version) != 0)
        i++;
    if (!asked[i].command) {
        asked[i].command = who->version;
        asked[i].answer = first_line(who->version);
    }
    return asked[i].answer;
}
