# What the stages' Makefiles share.
#
#   make run                          fetch the ten users from the practice server
#   make run PROGRAM=fetch_curl       another program: minimal, examples/NAME, ...
#   make run ARGS='--json'            with arguments; $$PRACTICE_URL is the server

BUILD ?= build
PROGRAM := fetch
MAKEFLAGS += --no-print-directory

# Like the lessons' commands, a program runs in the root of the repository.
BINARY := $(BUILD)/$(STAGE)/$(PROGRAM)
CHOICES := $(basename $(wildcard minimal.c fetch*.c examples/*.c))
ifeq ($(PROGRAM),minimal)
ARGS := $$PRACTICE_HOST $$PRACTICE_PORT $(addprefix /api/users/,1 2 3 4 5 6 7 8 9 10)
endif
export RUN_COMMAND := exec $(BINARY) $(ARGS)

.PHONY: all run
all:
	@$(MAKE) -C .. $(STAGE)

run:
	$(if $(filter $(PROGRAM),$(CHOICES)),,$(error PROGRAM must be one of: $(CHOICES)))
	@$(MAKE) -C .. runnable GOAL=$(STAGE)/$(PROGRAM).c
	@cd .. && $(BUILD)/practice-server -- sh -c "$$RUN_COMMAND"
