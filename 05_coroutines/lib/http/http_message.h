/* Requests and responses as data: reading the one, and filling in the other. */
#ifndef HTTP_MESSAGE_H
#define HTTP_MESSAGE_H

#include "aw_http.h"

const char *aw_header_value(const char *line, const char *name); /* NULL for another name */
const char *aw_request_header(const aw_request *request, const char *name);
bool aw_request_method_is(const aw_request *request, const char *method); /* given or implied */

void aw_response_begin(aw_response *response, const aw_request *request);
void aw_response_forget_hop(aw_response *response);
void aw_response_free_memory(aw_response *response);
bool aw_response_is_redirect(const aw_response *response); /* with a Location to follow */

/* Copies lines that each end in a NUL, with an empty one last. */
int aw_response_set_headers(aw_response *response, const char *lines);

/* Stores bytes after the body's `size`, which the caller then raises. */
int aw_response_keep(aw_response *response, const void *data, size_t size);

/* Each records a failure, unless the response has one already, and returns the response's error.
 * The second leaves a cause that a callback has written, and takes 0 for no failure. */
__attribute__((format(printf, 3, 4))) int aw_response_fail(aw_response *response, int error,
                                                           const char *format, ...);
int aw_response_fail_errno(aw_response *response, int error);

#endif
