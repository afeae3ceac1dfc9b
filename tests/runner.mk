# tests/tasks on the course's harness, which only forks for each test. That is what qemu-user can
# follow, and it spares Valgrind a start-up for each test. Only the part of the library that needs
# nothing but libc is built.

ALONE_SOURCES := tools/course/harness/harness.c \
    $(wildcard tests/tasks/*.c 05_coroutines/lib/task/*.S) \
    $(wildcard 05_coroutines/lib/task/*.c 05_coroutines/lib/io/*.c) \
    $(addprefix 04_callbacks/lib/,loop.c timer_heap.c) \
    $(addprefix 06_semaphore/lib/,semaphore.c queue.c)

# $(1) is a folder under $(BUILD), and $(2) any settings.
build_alone = $(MAKE) $(PARALLEL) BUILD=$(BUILD)/$(1) $(2) SUITES=tasks \
    PACKAGE_FLAGS=-Itests/runner PACKAGE_LIBS= $(BUILD)/$(1)/tasks-alone

$(BUILD)/tasks-alone: $(call objects,$(ALONE_SOURCES))
	$(call show,LD)
	$(Q)$(LINK) $(FAULTY_CALLS:%=-Wl,--wrap=%)

.PHONY: check-arm64 check-valgrind
check-arm64: ## Test tasks on the arm64 switch, under qemu-user
	@$(NEEDS) build arm64
	@+$(call build_alone,arm64,CC=aarch64-linux-gnu-gcc)
	qemu-aarch64 -L /usr/aarch64-linux-gnu $(BUILD)/arm64/tasks-alone

check-valgrind:
	@$(NEEDS) build test
	@+$(call build_alone,valgrind)
	valgrind --quiet --error-exitcode=1 --leak-check=full $(BUILD)/valgrind/tasks-alone
