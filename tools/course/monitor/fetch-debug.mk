# Part of the reader's Makefile: fetch with the sanitizers and the monitor, as `make step` builds it.
MONITOR := $(dir $(lastword $(MAKEFILE_LIST)))
MONITORED_FLAGS = $(FLAGS) @$(MONITOR)compile.flags -O0
MONITORED := $(SOURCES:%=build/monitored/%.o)

fetch-debug: $(MONITORED) $(GIVEN) build/monitor.o
	@echo '  CC $@'
	@$(CC) $(MONITORED_FLAGS) -o $@ $^ @$(MONITOR)link.flags -lm

$(MONITORED): build/monitored/%.o: % $(HEADERS) build/monitor.o
	@mkdir -p $(@D)
	@$(CC) $(MONITORED_FLAGS) -c -o $@ $< && sh $(MONITOR)interpose.sh build/monitor.o $@

build/monitor.o: $(wildcard $(MONITOR)*.[ch])
	@mkdir -p $(@D)
	@$(CC) -std=c11 -D_GNU_SOURCE -O0 -g -ffunction-sections -r -nostdlib -o $@ $(filter %.c,$^)
