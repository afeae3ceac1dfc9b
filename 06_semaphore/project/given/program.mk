# Builds the program that has the name of the current folder, such as chat/. It is made of the .c
# files there and in its folder of given/, and of your runtime: every file above but fetch.c.
PROGRAM := $(shell basename "$$PWD")
CFLAGS ?= -O2 -g
FLAGS := -std=c11 -Wall -Wextra -Werror=implicit-function-declaration -pthread \
    -fstack-clash-protection -D_GNU_SOURCE -include version.h
# What only fetch uses is left out, since it may need something of fetch.c.
FLAGS += -ffunction-sections -fdata-sections -Wl,--gc-sections

FOLDERS := . ../given/$(PROGRAM) .. ../given ../given/internal
SOURCES := $(filter-out ../fetch.c,$(wildcard $(FOLDERS:=/*.[cS])))

$(PROGRAM): $(SOURCES) $(wildcard $(FOLDERS:=/*.h))
	@echo '  CC $@'
	@$(CC) $(FLAGS) $(FOLDERS:%=-iquote %) -idirafter .. $(CFLAGS) -o $@ $(SOURCES) -lm $(LIBRARIES)

.PHONY: clean
clean:
	rm -f $(PROGRAM)
