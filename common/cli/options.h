/* The one command line of the fetch programs. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

/* What kind of program this is: USES_SOCKETS or USES_CURL, with any of the rest. */
enum {
    USES_SOCKETS = 0, /* plain HTTP only; hosts are looked up before the loop starts */
    USES_CURL = 1,    /* takes --cacert, and leaves HTTPS, logins and DNS lookups to libcurl */
    BOUNDED = 2,      /* takes -c */
    ALL_AT_ONCE = 4,  /* has no bound, so refuses to swamp a host that is not loopback */
    KEEPS_ALIVE = 8,  /* requests leave out "Connection: close" */
};

enum { EXIT_SOME_FAILED = 1, EXIT_USAGE = 2, EXIT_INTERRUPTED = 130 };

/* The strings point into argv. A file or folder that was not given is NULL. */
struct options {
    unsigned traits;
    size_t concurrency;
    double timeout;
    bool json, quiet;
    const char *list, *output, *trace, *cacert;
    char **urls;
    size_t url_count;
};

/* Ends the process after --help, and on bad usage. */
void options_parse(struct options *options, int argc, char **argv, unsigned traits);

/* Prints the program's name and a message, safe for a terminal, and exits with EXIT_USAGE. */
_Noreturn void usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Each reads getopt's optarg as the value of the option `name`, or ends with a usage error. */
size_t option_count(const char *name, size_t min, size_t max);
double option_seconds(const char *name, double min, int max);

/* The usage error for getopt's ':' or '?'. `word` is the last argument that it read. */
_Noreturn void option_refuse(int option, const char *word);

#endif
