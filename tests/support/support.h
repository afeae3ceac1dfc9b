/* What the Criterion suites share: the course's fixtures, and JSON by Jansson. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include <jansson.h>

#include "fixtures.h"

/* tests/run.sh prints the reason. */
#define SKIP(reason) cr_skip_test("%s", reason)

/* Parses one JSON value a line into an array. */
json_t *json_lines(const char *text);

#endif
