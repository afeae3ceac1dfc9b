#include "fatal.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "text.h"
#include "url.h"

static char reason[1024];
static int exit_status;

int fatal(int status, const char *format, ...) {
    if (!exit_status) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(reason, sizeof reason, format, arguments);
        va_end(arguments);
        exit_status = status;
    }
    return -EIO;
}

int fatal_status(void) {
    return exit_status;
}

void fatal_print(void) {
    if (!exit_status)
        return;
    char *hidden = url_hide_password(reason); /* a URL may have been given in place of a file */
    char *text = text_printable(hidden ? hidden : reason);
    fprintf(stderr, "awfetch: %s\n", text);
    free(text);
    free(hidden);
}
