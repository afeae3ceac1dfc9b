/* libawait: async I/O for C, on one thread, in straight-line code. This header includes the rest.
 * Build with: cc app.c $(pkg-config --cflags --libs await) */
#ifndef AWAIT_H
#define AWAIT_H

#include "aw_event.h"
#include "aw_future.h"
#include "aw_group.h"
#include "aw_http.h"
#include "aw_loop.h"
#include "aw_process.h"
#include "aw_queue.h"
#include "aw_retry.h"
#include "aw_semaphore.h"
#include "aw_signal.h"
#include "aw_socket.h"
#include "aw_stream.h"
#include "aw_task.h"
#include "aw_throttle.h"
#include "aw_wakeup.h"
#include "aw_workers.h"

/* Only a program that calls libcurl itself needs libcurl's headers. */
#if __has_include(<curl/curl.h>)
#include "aw_curl.h"
#endif

#endif
