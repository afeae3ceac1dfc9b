/* The two macros of Criterion that tests/tasks uses, on the course's harness. Criterion starts each
 * test by running its own program again, which qemu-user cannot follow unaided. */
#ifndef CRITERION_H
#define CRITERION_H

#include <stdio.h>
#include <stdlib.h>

#include "harness.h"

#define Test(suite, name, ...) CHECK(suite##_##name, "")
#define cr_assert REQUIRE

#endif
