/* Ctrl-C. The first sets a flag, so that the program can stop in good order; the second ends the
 * process at once. Either way the process dies of the signal in the end, whatever main returns:
 * only that tells a shell to stop the script or loop that ran it.
 *
 * The signal makes a system call that is waiting fail with EINTR. But it can also land between the
 * test of the flag and the call, which then sleeps on. So a loop also watches interrupt_fd,
 * which the handler makes readable: the self-pipe trick. */
#ifndef INTERRUPT_H
#define INTERRUPT_H

#include <stdbool.h>

/* How every program starts. A write that fails will return an error and not raise a signal. Until
 * interrupt_catch there is nothing to save, so the first Ctrl-C ends the process. */
void interrupt_init(void);

/* Treats this signal as described above, unless it is ignored. Returns 0 or a negative errno. */
int interrupt_catch(int signal_number);

/* Stops the program as a first Ctrl-C would. Any thread may call it, any number of times. */
void interrupt_request(void);

bool interrupted(void);

/* A descriptor that is readable from the moment of the interrupt. Do not read or close it. */
int interrupt_fd(void);

#endif
