# Await in C. `make help` lists the main targets.
#
# Every path is relative, so the checkout may live anywhere. A target that installs what it needs
# does so first and then calls make again, so that pkg-config is asked after the install.

VERSION := 0.3.0
BUILD ?= build
STAGES := 01_blocking 02_nonblocking 03_select_loop 04_callbacks 05_coroutines 06_semaphore
NEEDS = CC='$(CC)' common/needs.sh
PYTHON ?= /usr/bin/python3

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all clean help setup

all: ## Build everything that this machine has the libraries for

include common/mk/checkout.mk common/mk/build.mk common/mk/copy.mk common/mk/install.mk
include $(wildcard 06_semaphore/*.mk tools/awfetch/*.mk bench/*.mk tools/book/*.mk tools/course/*.mk tests/*.mk)

setup: ## Install the libraries of every program, and build them all
	@$(NEEDS) build
	@$(NEEDS) --optional uring
	@$(MAKE) $(PARALLEL) all >/dev/null

clean: ## Remove everything that was built
	rm -rf $(BUILD)

# The reader's targets, in the order of need. Each is described after the ## of its rule.
HELP := shell start learn step watch debug trace diff hint solution catch-up exercise bench-yours bench \
    site test mine conform copy grade handout all setup install uninstall clean
help:
	@printf '  make %-14s %s\n' '-C STAGE run' 'Show one stage on the ten users'
	@awk -F ':.*## ' -v order='$(HELP)' 'NF > 1 { text[$$1] = $$2 } END { \
	    count = split(order, name, " "); \
	    for (i = 1; i <= count; i++) printf "  make %-14s %s\n", name[i], text[name[i]] }' \
	    $(filter-out %.d,$(MAKEFILE_LIST))
	@printf '%s\n' '' 'In docs/benchmarks.md:   bench-tasks bench-full bench-docs' \
	    'In docs/contributing.md: the linters, and the checks of the course itself'
