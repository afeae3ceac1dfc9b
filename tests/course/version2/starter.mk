# Every .c and .S file in this folder is part of your program.
#
#   make               ./fetch, optimised
#   make fetch-debug   ./fetch-debug, with the sanitizers, for gdb
#   make build/NAME    examples/NAME.c, or given/examples/NAME.c, on your runtime
CFLAGS ?= -O2 -g
# Stack clash protection keeps a large frame from stepping over the guard below a task's stack.
FLAGS := -std=c11 -Wall -Wextra -Werror=implicit-function-declaration -pthread \
    -fstack-clash-protection -D_GNU_SOURCE -iquote . -iquote given -idirafter . -include given/version.h

SOURCES := $(wildcard *.c *.S)
HEADERS := $(wildcard *.h given/*.h)
GIVEN := $(wildcard given/*.c)
GIVEN_OBJECTS := $(GIVEN:%.c=build/%.o)

fetch: $(SOURCES) $(HEADERS) $(GIVEN_OBJECTS)
	@echo '  CC $@'
	@$(CC) $(FLAGS) $(CFLAGS) -o $@ $(SOURCES) $(GIVEN_OBJECTS) -lm

# AddressSanitizer cannot follow a switch of stacks, so from step 6 it watches only the heap.
HEAP_ONLY := $(if $(findstring clang,$(shell $(CC) --version)),-Qunused-arguments -mllvm -,--param=)asan-stack=0
fetch-debug: $(SOURCES) $(HEADERS) $(GIVEN)
	@echo '  CC $@'
	@$(CC) $(FLAGS) -g -no-pie -fsanitize=address,undefined -o $@ $(SOURCES) $(GIVEN) -lm \
	    $(if $(shell grep -l aw_context_make $(SOURCES)),$(HEAP_ONLY))

BUILD_EXAMPLE = $(CC) $(FLAGS) $(CFLAGS) -o $@ $< $(filter-out fetch.c,$(SOURCES)) $(GIVEN_OBJECTS) -lm
build/%: examples/%.c $(SOURCES) $(HEADERS) $(GIVEN_OBJECTS)
	@echo '  CC $@' && $(BUILD_EXAMPLE)
build/%: given/examples/%.c $(SOURCES) $(HEADERS) $(GIVEN_OBJECTS)
	@echo '  CC $@' && $(BUILD_EXAMPLE)

$(GIVEN_OBJECTS): build/%.o: %.c $(wildcard given/*.h)
	@mkdir -p $(@D)
	@$(CC) $(FLAGS) $(CFLAGS) -c -o $@ $<

.PHONY: clean
clean:
	rm -rf build fetch fetch-debug
