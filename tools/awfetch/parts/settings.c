#include "settings.h"

#include <ctype.h>
#include <curl/curl.h>
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bytes.h"
#include "options.h"
#include "span.h"
#include "url_list.h"

static const char help[] =
    "Usage: awfetch [options] [URL...]\n"
    "Fetches many URLs at once, politely, and gives one result for each.\n"
    "\n"
    "  -i FILE             read URLs from a list, or a table with a url column; - is stdin\n"
    "  -c N                requests in flight in all (100)\n"
    "  --per-host N        requests in flight to one host (6)\n"
    "  --delay SECONDS     minimum interval between starts on one host (0)\n"
    "  --timeout SECONDS   for each attempt (without it, only a stall of 30 s times out)\n"
    "  --retries N         further attempts after a transient failure (3)\n"
    "  --max-size BYTES    largest body, such as 500k or 2G (its declared length, or 2G)\n"
    "  -H 'Name: value'    send this header; it does not follow a redirect to another origin\n"
    "  -H @FILE            the same for each line of FILE, which keeps a token out of ps\n"
    "  --cacert FILE       trust these CA certificates in place of the system's\n"
    "  --no-cookies        do not keep the cookies that servers set\n"
    "  --no-netrc          do not take credentials from ~/.netrc\n"
    "\n"
    "  --output DIR        save each good body under DIR\n"
    "  --results FILE      write the results to a new FILE, as JSON Lines\n"
    "  --resume            fetch only what has no good record in that FILE\n"
    "  --json              print JSON Lines even on a terminal\n"
    "  --quiet             print only the summary\n"
    "  --trace FILE        record when each URL reached each step, as CSV\n"
    "\n"
    "  --crawl             follow links within each URL's origin and directory\n"
    "  --max-depth N       links to follow from the start (100)\n"
    "  --max-pages N       pages to fetch in a crawl (100000)\n"
    "  --exclude REGEX     skip links whose URL matches; may be repeated\n"
    "  --no-embeds         do not check images, scripts, style sheets and frames\n"
    "  --ignore-nofollow   follow the links of pages that say nofollow\n"
    "\n"
    "  --help, --version\n"
    "\n"
    "Examples:\n"
    "  awfetch -i urls.txt > results.jsonl\n"
    "  awfetch -i urls.txt --output bodies --results results.jsonl --resume\n"
    "  awfetch --crawl https://example.org/docs/ --output pages\n"
    "\n"
    "Exit status: 0 all ok, 1 some failed, 2 bad usage or list, 130 Ctrl-C, 143 SIGTERM.\n";

static const struct option names[] = {
    {"input", required_argument, NULL, 'i'},
    {"concurrency", required_argument, NULL, 'c'},
    {"header", required_argument, NULL, 'H'},
    {"per-host", required_argument, NULL, 'p'},
    {"delay", required_argument, NULL, 'd'},
    {"timeout", required_argument, NULL, 't'},
    {"retries", required_argument, NULL, 'r'},
    {"max-size", required_argument, NULL, 's'},
    {"cacert", required_argument, NULL, 'a'},
    {"output", required_argument, NULL, 'o'},
    {"results", required_argument, NULL, 'R'},
    {"resume", no_argument, NULL, 'u'},
    {"json", no_argument, NULL, 'j'},
    {"quiet", no_argument, NULL, 'q'},
    {"trace", required_argument, NULL, 'T'},
    {"crawl", no_argument, NULL, 'w'},
    {"max-depth", required_argument, NULL, 'D'},
    {"max-pages", required_argument, NULL, 'P'},
    {"exclude", required_argument, NULL, 'x'},
    {"no-embeds", no_argument, NULL, 'E'},
    {"ignore-nofollow", no_argument, NULL, 'F'},
    {"no-cookies", no_argument, NULL, 'C'},
    {"no-netrc", no_argument, NULL, 'N'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {0},
};

static size_t size(void) {
    char *unit;
    double value = strtod(optarg, &unit);
    const char *prefixes = "kmg", *prefix = *unit ? strchr(prefixes, tolower(*unit)) : NULL;
    for (const char *step = prefixes; prefix && step <= prefix; step++)
        value *= 1000;
    unit += prefix != NULL;
    if ((*unit && strcasecmp(unit, "b") != 0) || !(value >= 1 && value <= 1e15))
        usage_error("--max-size takes a number of bytes, such as 4096, 500k or 2G, not '%s'",
                    optarg);
    return value;
}

static void append_header(struct settings *settings, const char *text) {
    size_t count = 0;
    while (settings->headers && settings->headers[count])
        count++;
    settings->headers = checked(reallocarray(settings->headers, count + 2, sizeof(char *)));
    settings->headers[count] = text;
    settings->headers[count + 1] = NULL;
}

static void add_exclude(struct settings *settings) {
    size_t count = ++settings->exclude_count;
    settings->excludes = checked(reallocarray(settings->excludes, count, sizeof(regex_t)));
    if (!*optarg || regcomp(&settings->excludes[count - 1], optarg, REG_EXTENDED | REG_NOSUB))
        usage_error("--exclude needs a regular expression, such as '\\.pdf$', not '%s'", optarg);
}

/* A header may hold a secret, so no message repeats it. */
static void read_headers(struct settings *settings, const char *name) {
    FILE *file = strcmp(name, "-") == 0 ? stdin : fopen(name, "re");
    char line[URL_LIMIT];
    for (size_t number = 1; file && fgets(line, sizeof line, file); number++) {
        size_t size = strlen(line);
        bool whole = feof(file) || (size > 0 && line[size - 1] == '\n');
        while (size > 0 && strchr("\r\n", line[size - 1]))
            line[--size] = '\0';
        const char *text = url_list_trim(line);
        if (whole && is_header(text) && text[0] != '#')
            append_header(settings, checked(strdup(text)));
        else if (!whole || (text[0] && text[0] != '#'))
            usage_error("line %zu of %s is not 'Name: value'", number, name);
    }
    if (!file || ferror(file))
        usage_error("cannot read %s: %s", name, strerror(errno));
    if (file != stdin)
        fclose(file);
}

static void add_header(struct settings *settings) {
    if (optarg[0] == '@')
        read_headers(settings, optarg + 1);
    else if (is_header(optarg))
        append_header(settings, optarg);
    else
        usage_error("-H takes 'Name: value', on one line, or @FILE");
}

static const char *path(const char *option, const char *earlier) {
    if (earlier || !*optarg)
        usage_error("%s takes one name", option);
    return optarg;
}

static void check(const struct settings *settings, bool crawl_options) {
    if (!settings->list && settings->url_count == 0)
        usage_error("give URLs, or a list with -i FILE (-i - for a pipe); see --help");
    if (settings->resume && settings->crawl)
        usage_error("--resume works for a list, not with --crawl");
    if (settings->resume && !settings->results)
        usage_error("--resume needs --results FILE");
    if (crawl_options && !settings->crawl)
        usage_error(
            "--max-depth, --max-pages, --exclude, --no-embeds and --ignore-nofollow need --crawl");
    if (settings->list && strcmp(settings->list, "-") == 0 && feof(stdin))
        usage_error("-H @- and -i - cannot both read standard input");
    if (settings->cacert && access(settings->cacert, R_OK) < 0)
        usage_error("cannot read %s: %s", settings->cacert, strerror(errno));
}

void settings_parse(struct settings *settings, int argc, char **argv) {
    *settings = (struct settings){
        .concurrency = 100, .per_host = 6, .retries = 3, .max_depth = 100, .max_pages = 100000};
    bool crawl_options = false;
    for (int option; (option = getopt_long(argc, argv, ":i:c:H:h", names, NULL)) != -1;) {
        crawl_options |= strchr("DPxEF", option) != NULL;
        // clang-format off
        switch (option) {
        case 'i': settings->list = path("-i", settings->list); break;
        case 'c': settings->concurrency = option_count("-c", 1, 20000); break;
        case 'p': settings->per_host = option_count("--per-host", 1, 20000); break;
        case 'd': settings->delay = option_seconds("--delay", 0, 86400); break;
        case 't': settings->timeout = option_seconds("--timeout", 0.001, 86400); break;
        case 'r': settings->retries = option_count("--retries", 0, 1000); break;
        case 's': settings->max_size = size(); break;
        case 'H': add_header(settings); break;
        case 'x': add_exclude(settings); break;
        case 'E': settings->no_embeds = true; break;
        case 'F': settings->ignore_nofollow = true; break;
        case 'C': settings->no_cookies = true; break;
        case 'N': settings->no_netrc = true; break;
        case 'a': settings->cacert = path("--cacert", settings->cacert); break;
        case 'o': settings->output = path("--output", settings->output); break;
        case 'R': settings->results = path("--results", settings->results); break;
        case 'T': settings->trace = path("--trace", settings->trace); break;
        case 'u': settings->resume = true; break;
        case 'j': settings->json = true; break;
        case 'q': settings->quiet = true; break;
        case 'w': settings->crawl = true; break;
        case 'D': settings->max_depth = option_count("--max-depth", 0, 1000000); break;
        case 'P': settings->max_pages = option_count("--max-pages", 1, 100000000); break;
        case 'h': exit(fputs(help, stdout) < 0);
        case 'V': exit(printf("awfetch " AWAIT_VERSION "\n%s\n", curl_version()) < 0);
        default: option_refuse(option, argv[optind - 1]);
        }
        // clang-format on
    }
    settings->urls = argv + optind;
    settings->url_count = argc - optind;
    check(settings, crawl_options);
}
