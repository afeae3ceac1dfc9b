# The steps of the reader's own runtime. Make builds only what their checks need, and
# tools/course/steps/steps.sh compiles the reader's files.

PROJECT := $(BUILD)/project
STEPS := tools/course/steps/steps.sh
STEP_GIVEN := $(shell $(STEPS) given 2>/dev/null)
STEP_EXAMPLES := $(shell $(STEPS) examples 2>/dev/null)
# Nothing is inlined and each function has a section, so a program holds just what it calls.
STEP_CC = $(CC) -std=c11 -D_GNU_SOURCE -U_FORTIFY_SOURCE -O1 -g -fno-inline -ffunction-sections \
    -pthread -fstack-clash-protection -fstack-protector-strong -Wall -Wextra -Wno-unused-parameter \
    -Werror=implicit-function-declaration -Werror=return-type -fsanitize=address,undefined \
    -fno-sanitize-recover=all

$(PROJECT)/compiler: tools/course/steps.mk
	@mkdir -p $(@D)
	@echo '$(STEP_CC)' >$@

$(PROJECT)/start/Makefile: $(STEP_GIVEN) $(wildcard $(STAGES:%=%/project/*.h)) $(STEPS)
	@rm -rf $(@D) && $(STEPS) start $(@D)

$(PROJECT)/common/%.o: common/%.c $(filter %.h,$(STEP_GIVEN)) $(PROJECT)/compiler
	$(call show,CC)
	$(Q)$(STEP_CC) -O0 -DAWAIT_VERSION='"$(VERSION)"' $(COMMON_INCLUDES) -c -o $@ $<
$(PROJECT)/given.a: $(patsubst %.c,$(PROJECT)/%.o,$(filter %.c,$(STEP_GIVEN)))

$(PROJECT)/check.o: tools/course/harness/check.c $(PROJECT)/compiler
	$(Q)$(STEP_CC) -c -o $@ $<
$(PROJECT)/%.o: tools/course/steps/checks/%.c $(PROJECT)/compiler
	$(call show,CC)
	$(Q)$(STEP_CC) -c -o $@ $<

# What an example prints on libawait.
$(PROJECT)/%.txt: $(BUILD)/%
	@mkdir -p $(@D)
	$(Q)$< >$@

# The conformance suite, and the steps' own cases.
$(BUILD)/obj/tools/course/steps/checks/%.o: INCLUDES += -Itools/course/conformance
$(PROJECT)/cases: $(call objects,tools/course/steps/checks/fetch.c $(wildcard tools/course/conformance/*.c) \
    tests/support/runner.c tests/support/private_socket.c) $(BUILD)/obj/tests/support.a $(LIBCOMMON) \
    | $(BUILD)/tests/fence.so $(SERVER)
	$(call show,LD)
	$(Q)$(LINK) $(call package_libs,criterion)

.PHONY: project-checks check-project
project-checks: $(addprefix $(PROJECT)/,compiler start/Makefile given.a check.o hooks.o cases \
    $(STEP_EXAMPLES:=.txt))
	@:

# Step 10's page runs it.
all: $(BUILD)/05_coroutines/project/cancel

# A handout has no reference.
REFERENCE := $(wildcard tools/course/reference/*/*)
ifneq ($(REFERENCE),)
$(BUILD)/reference/Makefile: $(PROJECT)/start/Makefile $(REFERENCE) 01_blocking/project/starter.mk
	@rm -rf $(@D) && $(STEPS) start $(@D) && $(STEPS) reference 12 $(@D)

$(BUILD)/reference/fetch: $(BUILD)/reference/Makefile
	@$(MAKE) -C $(@D) CC='$(CC)' CFLAGS='$(CFLAGS)'

check-project:
	@$(NEEDS) build test arm64
	@$(MAKE) $(PARALLEL) project-checks $(BUILD)/reference/fetch >/dev/null
	@BUILD=$(BUILD) tests/course/prove.sh

# For clang-tidy, which reads each file with the headers that it is written for.
STEP_TIDY := $(patsubst %.c,$(BUILD)/obj/%.tidy.o,$(filter %.c,$(REFERENCE)) \
    $(wildcard tools/course/steps/*/*.c tests/course/*/*.c))
$(STEP_TIDY): | $(BUILD)/reference/steps
$(STEP_TIDY): INCLUDES = -iquote $(BUILD)/reference/steps/$(notdir $(@D)) \
    -iquote $(BUILD)/reference -Itools/course/support -Itools/course/conformance
$(BUILD)/reference/steps: $(BUILD)/reference/Makefile
	@for step in $$(ls tools/course/reference); do $(STEPS) reference $${step#0} $@/$$step; done
endif
