#include "options.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "text.h"

enum { DEFAULT_CONCURRENCY = 5, MAX_CONCURRENCY = 1000000 };
enum { DEFAULT_TIMEOUT = 10, MAX_TIMEOUT = 1000000 };

/* The options that have no letter. */
enum { TIMEOUT = 256, JSON, QUIET, OUTPUT, TRACE, CACERT };

static const struct option long_options[] = {
    {"timeout", required_argument, NULL, TIMEOUT},
    {"json", no_argument, NULL, JSON},
    {"quiet", no_argument, NULL, QUIET},
    {"output", required_argument, NULL, OUTPUT},
    {"trace", required_argument, NULL, TRACE},
    {"cacert", required_argument, NULL, CACERT},
    {"help", no_argument, NULL, 'h'},
    {0},
};

void usage_error(const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    char *printable = text_printable(message);
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, printable);
    _exit(EXIT_USAGE); /* nothing else is buffered, and nothing has been freed */
}

size_t option_count(const char *name, size_t min, size_t max) {
    size_t value;
    if (text_to_count(optarg, min, max, &value))
        usage_error("%s takes a whole number from %zu to %zu, not '%s'", name, min, max, optarg);
    return value;
}

double option_seconds(const char *name, double min, int max) {
    double value;
    if (text_to_number(optarg, min, max, &value))
        usage_error("%s takes seconds from %g to %d, not '%s'", name, min, max, optarg);
    return value;
}

void option_refuse(int option, const char *word) {
    if (option == ':')
        usage_error("%s needs a value; see --help", word);
    if (optopt && strncmp(word, "--", 2) != 0)
        usage_error("unknown option -%c; see --help", optopt);
    usage_error("unknown option %.*s; see --help", (int)strcspn(word, "="), word);
}

static _Noreturn void help(unsigned traits) {
    printf("Usage: %s [OPTION...] [URL...]\n"
           "Fetches each URL and prints its result. Given none, it fetches ten users from\n"
           "$PRACTICE_URL, which `build/practice-server -- COMMAND` sets.\n\n"
           "  -i FILE            also read URLs from FILE, one a line; - is standard input\n",
           program_invocation_short_name);
    if (traits & BOUNDED)
        printf("  -c N               at most N URLs in flight (default %d)\n", DEFAULT_CONCURRENCY);
    printf("  --timeout SECONDS  for one URL, from its start to its last byte (default %d)\n"
           "  --json             print each result as a line of JSON\n"
           "  --quiet            print only the summary\n"
           "  --output DIR       save each good body as DIR/<index>\n"
           "  --trace FILE       write when each URL reached each step, as CSV\n",
           DEFAULT_TIMEOUT);
    if (traits & USES_CURL)
        puts("  --cacert FILE      trust these certificates in place of the system's");
    puts("\nExit status: 0 all ok, 1 some failed, 2 bad usage, 130 interrupted.");
    exit(EXIT_SUCCESS);
}

static void set_concurrency(struct options *options) {
    if (!(options->traits & BOUNDED))
        usage_error(
            "-c does not apply here: only fetch_threads, fetch_processes and stage 06 take it");
    options->concurrency = option_count("-c", 1, MAX_CONCURRENCY);
}

static void set_cacert(struct options *options, const char *path) {
    if (!(options->traits & USES_CURL))
        usage_error("--cacert does not apply here: only fetch_curl speaks HTTPS");
    if (access(path, R_OK) < 0)
        usage_error("cannot read --cacert %s: %s", path, strerror(errno));
    options->cacert = path;
}

static void set_option(struct options *options, int option, const char *word) {
    switch (option) {
    case 'i':
        if (options->list)
            usage_error("-i takes one list; join several with cat and use -i -");
        options->list = optarg;
        break;
    case 'c':
        set_concurrency(options);
        break;
    case TIMEOUT:
        options->timeout = option_seconds("--timeout", 0.001, MAX_TIMEOUT);
        break;
    case JSON:
        options->json = true;
        break;
    case QUIET:
        options->quiet = true;
        break;
    case OUTPUT:
        options->output = optarg;
        break;
    case TRACE:
        options->trace = optarg;
        break;
    case CACERT:
        set_cacert(options, optarg);
        break;
    case 'h':
        help(options->traits);
    default:
        option_refuse(option, word);
    }
}

void options_parse(struct options *options, int argc, char **argv, unsigned traits) {
    *options = (struct options){
        .traits = traits, .concurrency = DEFAULT_CONCURRENCY, .timeout = DEFAULT_TIMEOUT};
    int option;
    while ((option = getopt_long(argc, argv, ":i:c:h", long_options, NULL)) != -1)
        set_option(options, option, argv[optind - 1]);
    options->urls = argv + optind;
    options->url_count = (size_t)(argc - optind);
}
