# Every .c and .S file in this folder is part of your program.
#
#   make               ./fetch, optimised
#   make fetch-debug   ./fetch-debug, which reports crashes and leaks, and at Ctrl-\ its tasks
#   make build/NAME    examples/NAME.c, or given/examples/NAME.c, on your runtime
CFLAGS ?= -O2 -g
# Stack clash protection keeps a large frame from stepping over the guard below a task's stack.
FLAGS := -std=c11 -Wall -Wextra -Werror=implicit-function-declaration -pthread \
    -fstack-clash-protection -D_GNU_SOURCE -iquote . -iquote given -iquote given/internal \
    -idirafter . -include given/internal/version.h

SOURCES := $(wildcard *.c *.S)
HEADERS := $(wildcard *.h given/*.h)
GIVEN := $(wildcard given/internal/*.c)
GIVEN_OBJECTS := $(GIVEN:%.c=build/%.o)

fetch: $(SOURCES) $(HEADERS) $(GIVEN_OBJECTS)
	@echo '  CC $@'
	@$(CC) $(FLAGS) $(CFLAGS) -o $@ $(SOURCES) $(GIVEN_OBJECTS) -lm

include given/internal/monitor/fetch-debug.mk

BUILD_EXAMPLE = $(CC) $(FLAGS) $(CFLAGS) -o $@ $< $(filter-out fetch.c,$(SOURCES)) $(GIVEN_OBJECTS) -lm
build/%: examples/%.c $(SOURCES) $(HEADERS) $(GIVEN_OBJECTS)
	@echo '  CC $@' && $(BUILD_EXAMPLE)
build/%: given/examples/%.c $(SOURCES) $(HEADERS) $(GIVEN_OBJECTS)
	@echo '  CC $@' && $(BUILD_EXAMPLE)

$(GIVEN_OBJECTS): build/%.o: %.c $(wildcard given/*.h given/internal/*.h)
	@mkdir -p $(@D)
	@$(CC) $(FLAGS) $(CFLAGS) -c -o $@ $<

.PHONY: clean
clean:
	rm -rf build fetch fetch-debug
