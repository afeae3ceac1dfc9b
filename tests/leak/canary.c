/* A test that passes but leaks. CI runs it to prove that a leak turns a sanitized suite red. */
#include <criterion/criterion.h>
#include <stdlib.h>

static void *volatile lost;

Test(canary, leaks) {
    for (int i = 0; i < 100; i++)
        lost = malloc(64);
    cr_assert_not_null(lost);
}
