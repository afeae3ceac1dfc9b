/* Everyone who competes. To add one, give it a row here and name it in a scenario's `who`.
 * A stage has a hue of its own, unless two of its programs share a figure; peers are grey, brown or
 * black. */
#include "suite.h"

#define BUILT(name, path, words, rgb)                                                              \
    .id = (name), .label = (words), .colour = (rgb), .command = "\"$BUILD\"/" path
#define PEER(name, line, words, rgb, its_version)                                                  \
    .id = (name), .label = (words), .colour = (rgb), .version = (its_version), .command = (line)
#define PYTHON(name, script, ...) PEER(name, "\"$PYTHON\" bench/baselines/" script, __VA_ARGS__)
#define GO(name, program, options, words)                                                          \
    PEER(name, "\"$BUILD\"/peers/" program options, words, 0x7d9bab,                               \
         "test -x \"$BUILD\"/peers/" program " && \"$GO\" version | cut -d' ' -f3")
#define CURL_TOOL(name, curl, words, rgb)                                                          \
    PEER(name,                                                                                     \
         curl " -q --parallel --parallel-max $LIMIT --fail --no-progress-meter --retry $RETRIES"   \
              " --max-time $TIMEOUT --cacert \"$CACERT\" --config \"$LIST\"",                      \
         words, rgb, "v=$(" curl " -V) && echo $v | cut -d' ' -f1,2,5"),                           \
        .role = CURL, .to_save = "--output-dir \"$SAVED\""

#define CPYTHON "\"$PYTHON\" -V"
#define MODULES(names) "\"$PYTHON\" bench/baselines/versions.py " names
#define AWFETCH "awfetch --per-host $LIMIT --retries $RETRIES"
#define OUTPUT .to_save = "--output \"$SAVED\""
#define WGET2(name, options)                                                                       \
    PEER(name, "wget2 --no-config --quiet --max-threads=$LIMIT " options, "wget2", 0x9c8468,       \
         "v=$(wget2 --version) && echo $v | cut -d' ' -f2,3"),                                     \
        .to_save = "--directory-prefix=\"$SAVED\""
#define UNLESS_BUILT(path) .skip_if = "test -x \"$BUILD\"/" path " || echo not built"

const contestant contestants[] = {
    {BUILT("01", "01_blocking/fetch", "01 blocking", 0xd62f2f), .sequential = true},
    {BUILT("01-threads", "01_blocking/fetch_threads", "01 threads", 0xf2762e), .limited = true},
    {BUILT("01-processes", "01_blocking/fetch_processes", "01 processes", 0x962040),
     .limited = true, .forks = true},
    {BUILT("01-curl", "01_blocking/fetch_curl", "01 libcurl, easy", 0xe87070), .sequential = true,
     .thorough = true},
    {BUILT("02", "02_nonblocking/fetch", "02 spinning", 0xdda600)},
    {BUILT("02-curl", "02_nonblocking/fetch_curl", "02 libcurl, spinning", 0xe6c04d)},
    {BUILT("03", "03_select_loop/fetch", "03 select", 0x3f9a3a)},
    {BUILT("03-epoll", "03_select_loop/fetch_epoll", "03 epoll", 0xa8389e)},
    {BUILT("03-uring", "03_select_loop/fetch_uring", "03 io_uring", 0x9bb000),
     .skip_if = "common/no-uring.sh \"$BUILD\""},
    {BUILT("03-curl", "03_select_loop/fetch_curl", "03 libcurl, select", 0x62b56f)},
    {BUILT("04", "04_callbacks/fetch", "04 callbacks", 0x00a8b0)},
    {BUILT("04-futures", "04_callbacks/fetch_futures", "04 futures", 0x0b7078)},
    {BUILT("04-curl", "04_callbacks/fetch_curl", "04 libcurl, callbacks", 0x1a9aa3)},
    {BUILT("05", "05_coroutines/fetch", "05 coroutines", 0x2468e0)},
    {BUILT("05-generators", "05_coroutines/fetch_generators", "05 generators", 0x4aa3e8)},
    {BUILT("05-gather", "05_coroutines/fetch_gather", "05 gather", 0x1b3f8f)},
    {BUILT("05-curl", "05_coroutines/fetch_curl", "05 libcurl, coroutines", 0x6f9bef)},
    {BUILT("06", "06_semaphore/fetch", "06 semaphore", 0x8540d8), .limited = true},
    {BUILT("06-curl", "06_semaphore/fetch_curl", "06 libcurl, semaphore", 0x9a63de),
     .limited = true},
    {BUILT("reference", "reference/fetch", "step 12, reference", 0x5b2a9e), .limited = true,
     UNLESS_BUILT("reference/fetch")},
    {BUILT("awfetch", AWFETCH, "awfetch", 0xc42fa0), .limited = true, OUTPUT},
    {BUILT("awfetch-curl", "peers/libcurl/" AWFETCH, "awfetch, newer libcurl", 0xe07fc8),
     .limited = true, OUTPUT,
     .skip_if = "test -x \"$BUILD\"/peers/libcurl/awfetch || echo CURL= has no libcurl.pc"},
    {BUILT("awfetch-crawl", AWFETCH " -c $LIMIT --quiet --crawl $URL", "awfetch", 0xc42fa0),
     .role = CRAWLER, OUTPUT},
    {BUILT("await", "peers/await-tasks", "libawait", 0x2468e0), .role = RUNTIME},
    {BUILT("await-server", "06_semaphore/examples/http_server", "libawait", 0x2468e0),
     .role = SERVER, UNLESS_BUILT("06_semaphore/examples/http_server")},
    {BUILT("reference-server", "reference/chat/chat", "step 13, reference", 0x5b2a9e),
     .role = SERVER, UNLESS_BUILT("reference/chat/chat")},
    {BUILT("threads-server", "peers/threads-server", "a thread for each client", 0xf2762e),
     .role = SERVER},

    {"yours", "yours", 0xff2d87, "\"$WORK\"/project/fetch", .readers = true,
     .skip_if = "env -u MAKEFLAGS -u BUILD -u CFLAGS make -C \"$WORK\"/project >/dev/null ||"
                " echo \"make -C $WORK/project fails\""},
    {"your-server", "your chat server", 0xff2d87, "\"$WORK\"/project/chat/chat", .role = SERVER,
     .readers = true, .limited = true,
     .skip_if = "env -u MAKEFLAGS -u BUILD -u CFLAGS make -C \"$WORK\"/project/chat >/dev/null ||"
                " echo \"make -C $WORK/project/chat fails\""},
    {"extra", "your fetcher", 0xff7ab5, "\"$EXTRA\"", .readers = true},

    {PYTHON("py-blocking", "blocking.py", "Python, blocking", 0x9c8468, CPYTHON),
     .sequential = true},
    {PYTHON("py-threads", "threads.py", "Python, threads", 0xb5946a, CPYTHON), .limited = true},
    {PYTHON("py-selectors", "selector_loop.py", "Python, selectors", 0x8c96a3, CPYTHON)},
    {PYTHON("py-asyncio", "streams.py", "Python, asyncio", 0x4d5866, CPYTHON)},
    {PYTHON("httpx-sync", "httpx_sync.py", "httpx, sync", 0x9c8468, MODULES("httpx")),
     .sequential = true, .thorough = true},
    {PYTHON("httpx-gather", "httpx_async.py gather", "httpx, gather", 0xb5946a, MODULES("httpx")),
     .thorough = true},
    {PYTHON("httpx-completed", "httpx_async.py as_completed", "httpx, as_completed", 0x8c96a3,
            MODULES("httpx")),
     .thorough = true},
    {PYTHON("httpx-semaphore", "httpx_async.py semaphore", "httpx, semaphore", 0x7a5c3e,
            MODULES("httpx")),
     .limited = true},
    {PYTHON("aiohttp", "aiohttp_uvloop.py --retries $RETRIES", "aiohttp on uvloop", 0x4d5866,
            MODULES("aiohttp uvloop")),
     .limited = true},
    {PYTHON("aiohttp-lxml", "crawl_aiohttp.py $LIMIT $URL", "aiohttp with lxml", 0x4d5866,
            MODULES("aiohttp uvloop lxml")),
     .role = CRAWLER},
    {PYTHON("scrapy", "crawl_scrapy.py $LIMIT $URL", "Scrapy", 0xb5946a, MODULES("scrapy")),
     .role = CRAWLER, .thorough = true},
    {PYTHON("uvloop", "tasks.py", "asyncio on uvloop", 0x4d5866, MODULES("uvloop")),
     .role = RUNTIME, .divisor = 5},
    {PYTHON("uvloop-server", "server_uvloop.py", "asyncio on uvloop", 0x4d5866, MODULES("uvloop")),
     .role = SERVER,
     .skip_if = "\"$PYTHON\" -c 'from asyncio import timeout' 2>&- || echo needs Python 3.11"},

    {GO("go", "go-fetch", " --retries $RETRIES", "Go net/http"), .limited = true},
    {GO("go-tasks", "go-tasks", "", "Go"), .role = RUNTIME},
    {GO("go-server", "go-server", "", "Go net/http"), .role = SERVER},
    {PEER("libuv-server", "\"$BUILD\"/peers/libuv-server", "libuv callbacks", 0x7a5c3e,
          "test -x \"$BUILD\"/peers/libuv-server && echo libuv $(pkg-config --modversion libuv)"),
     .role = SERVER},
    {CURL_TOOL("curl", "\"$CURL\"", "curl --parallel", 0x7a5c3e)},
    {CURL_TOOL("system-curl", "/usr/bin/curl", "the system's curl", 0x9c8468), .thorough = true},
    {WGET2("wget2", "--recursive --level=inf --no-parent --ignore-tags=form $URL"), .role = CRAWLER,
     .to_discard = "--delete-after --directory-prefix=\"$OUT\"/work/wget2"},
    {WGET2("wget2-list", "--input-file=\"$LIST\""), .role = SAVER},
    {PEER("aria2",
          "aria2c --no-conf --quiet --file-allocation=falloc --max-concurrent-downloads=$LIMIT"
          " --input-file=\"$LIST\"",
          "aria2", 0x4d5866, "v=$(aria2c --version) && echo $v | cut -d' ' -f1,3"),
     .role = SAVER, .to_save = "--dir=\"$SAVED\""},
    {PEER("wrk", "wrk --threads 1 --connections $LIMIT --duration 1 $URL", "wrk (the limit)",
          0x1f2328, "wrk -v | grep -o '^wrk [^ ]*'"),
     .role = WRK},
    {0},
};
