/* Running another program while the task waits. */
#ifndef AW_PROCESS_H
#define AW_PROCESS_H

#include "aw_task.h"

AW_BEGIN_DECLS

/* Only `argv` is needed. No shell reads it, so an argument is never split or expanded. */
typedef struct {
    const char *const *argv; /* ends with NULL; a first word with no slash is sought on PATH */
    const char *const *env;  /* "NAME=value", ending with NULL; NULL means ours */
    const char *directory;   /* to run in; NULL means ours */
    const void *input;       /* all of its standard input */
    size_t input_size;
    size_t max_output; /* of each of its two outputs; 0 means 256 MiB */
} aw_command;

/* The caller frees `out` and `err`, after a failure too. Each has a NUL after its last byte, and
 * can be NULL only after a failure. */
typedef struct {
    int status; /* its exit status, or 128 plus `signal`, as in a shell; -1 if there is none */
    int signal; /* that ended it, or 0 */
    char *out, *err;
    size_t out_size, err_size;
} aw_output;

/* Runs the command in a process group of its own, and waits until it has exited and its outputs
 * have ended. Returns 0 whatever its status; or why it could not start, such as -ENOENT; or -EFBIG
 * for too much output; or -ECANCELED. On a failure the group gets SIGTERM, and SIGKILL if any of
 * it is left after a second. The child is always reaped before this returns. If this process ends
 * meanwhile, the group gets SIGKILL. */
int aw_run_process(const aw_command *command, aw_output *output);

AW_END_DECLS

#endif
