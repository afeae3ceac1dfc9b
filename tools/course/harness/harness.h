/* Makes a program of checks, as ../README.md describes. It needs only libc, so it runs under
 * qemu-user too. */
#ifndef HARNESS_H
#define HARNESS_H

/* `cause` is what the check depends on, and is shown if it hangs or crashes. */
#define CHECK(name, cause)                                                                         \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void add_##name(void) {                                    \
        add_check(__FILE__, __LINE__, #name, cause, name);                                         \
    }                                                                                              \
    static void name(void)
void add_check(const char *file, int line, const char *name, const char *cause, void (*body)(void));

/* Each ends the check that is running, and says why. */
__attribute__((format(printf, 1, 2))) _Noreturn void check_fail(const char *format, ...);
_Noreturn void check_skip(const char *reason);
#define REQUIRE(condition, ...) ((condition) ? (void)0 : check_fail(__VA_ARGS__))

#endif
