/* Why the run cannot go on. Only the first reason is kept: the others follow from it. */
#ifndef FATAL_H
#define FATAL_H

/* Notes the reason and its exit status. Returns -EIO, for the caller to return in turn. */
int fatal(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* That exit status, or 0. */
int fatal_status(void);

/* Prints the reason on stderr, if there is one. */
void fatal_print(void);

#endif
