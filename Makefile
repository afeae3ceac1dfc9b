# Await in C. `make help` lists the targets.
#
# Every path is relative, so the checkout may live anywhere. A target that installs what it needs
# does so first and then calls make again, so that pkg-config is asked after the install.

VERSION := 0.1.0
BUILD ?= build
STAGES := 01_blocking 02_nonblocking 03_select_loop 04_callbacks 05_coroutines 06_semaphore
NEEDS := common/needs.sh
PYTHON ?= /usr/bin/python3

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all clean help setup

all: ## Build everything; install nothing

include common/build.mk common/install.mk
include $(wildcard 06_semaphore/*.mk 06_semaphore/awfetch/*.mk bench/*.mk tests/*.mk)

setup: ## Install the packages that the build needs
	@$(NEEDS) build

clean: ## Remove everything that was built
	rm -rf $(BUILD)

help: ## List the targets
	@grep -h '^[a-z-]*:.*## ' $(filter-out %.d,$(MAKEFILE_LIST)) | \
	    awk -F ':.*## ' '{ printf "  make %-17s %s\n", $$1, $$2 }'
	@echo '  make -C STAGE run      Show one stage on the ten users'
