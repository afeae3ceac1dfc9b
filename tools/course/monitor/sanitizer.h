/* What the monitor uses of the sanitizers' runtime. gcc and clang both have all of it, but their
 * headers leave some out. */
#ifndef SANITIZER_H
#define SANITIZER_H

#include <stddef.h>

void __sanitizer_start_switch_fiber(void **fake_stack, const void *bottom, size_t size);
void __sanitizer_finish_switch_fiber(void *fake_stack, const void **old_bottom, size_t *old_size);
void __sanitizer_symbolize_pc(void *pc, const char *format, char *text, size_t size);
void __sanitizer_symbolize_global(void *address, const char *format, char *text, size_t size);
void __sanitizer_set_report_fd(void *fd);
void __sanitizer_set_death_callback(void (*callback)(void));

/* Each instrumented function reads this to choose between a fake stack and the real one. */
extern int __asan_option_detect_stack_use_after_return;
void __asan_load1(const void *address);
int __asan_address_is_poisoned(const volatile void *address);
void __asan_unpoison_memory_region(const volatile void *address, size_t size);
const char *__asan_locate_address(void *address, char *name, size_t name_size, void **start,
                                  size_t *size);
size_t __asan_get_alloc_stack(void *address, void **trace, size_t size, int *thread);
size_t __asan_get_free_stack(void *address, void **trace, size_t size, int *thread);
const char *__asan_get_report_description(void);
void *__asan_get_report_address(void);

int __lsan_do_recoverable_leak_check(void);

void __ubsan_get_current_report_data(const char **kind, const char **message, const char **file,
                                     unsigned *line, unsigned *column, char **address);

#endif
