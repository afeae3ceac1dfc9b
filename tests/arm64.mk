# tests/tasks on the arm64 switch, cross-compiled and run under qemu-user. Only the part of the
# library that needs nothing but libc is built.

ARM64_SOURCES := $(wildcard tests/arm64/*.c tests/tasks/*.c 05_coroutines/lib/*.S) \
    $(filter-out 05_coroutines/lib/http%,$(wildcard 05_coroutines/lib/*.c)) \
    $(addprefix 04_callbacks/lib/,loop.c timer_heap.c) \
    $(addprefix 06_semaphore/lib/,semaphore.c queue.c)

.PHONY: check-arm64
check-arm64: ## Test tasks on the arm64 switch, under qemu-user
	@$(NEEDS) arm64
	@$(MAKE) $(PARALLEL) BUILD=$(BUILD)/arm64 CC=aarch64-linux-gnu-gcc SUITES=tasks \
	    PACKAGE_FLAGS=-Itests/arm64 PACKAGE_LIBS= $(BUILD)/arm64/tasks-alone
	qemu-aarch64 -L /usr/aarch64-linux-gnu $(BUILD)/arm64/tasks-alone

$(BUILD)/tasks-alone: $(call objects,$(ARM64_SOURCES))
	$(call show,LD)
	$(Q)$(LINK) $(FAULTY_CALLS:%=-Wl,--wrap=%)
