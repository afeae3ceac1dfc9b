/* Step 14: libcurl's transfers on the tasks' loop. Only a task may call these. */
#ifndef AW_MULTI_H
#define AW_MULTI_H

#include <curl/curl.h>

#include "aw_task.h"

/* Makes the one multi handle, whose transfers share its connections. Returns 0 or -ENOMEM. */
int aw_multi_open(void);

/* Call it when no task is in a transfer. It leaves no watch or timer on the loop. */
void aw_multi_close(void);

/* Like curl_easy_perform, but parks only the task. Returns 0 when the transfer has ended, with how
 * it went in *code; -ECANCELED; or -EIO if libcurl will not start it. In each case libcurl is done
 * with `easy`, which stays the caller's. Its CURLOPT_PRIVATE is for this call to use. */
int aw_multi_perform(CURL *easy, CURLcode *code);

#endif
