# The formatter and the linters. FILES='a.c b.py' narrows both targets.

FILES := $(shell find $(wildcard $(STAGES) bench common docs tests tools) -type f) $(wildcard .ci/run)
C_FILES = $(filter %.c %.h,$(FILES))
SHELL_FILES = $(filter %.sh .ci/run,$(FILES))
SCRIPT_FILES = $(filter %.js,$(FILES))
PYTHON_FILES = $(filter %.py,$(FILES))
TYPED_FILES = $(foreach file,$(PYTHON_FILES),$(if $(filter test_%,$(notdir $(file))),,$(file)))

.PHONY: format lint lint-format lint-c lint-python lint-shell lint-javascript
format:
	@$(NEEDS) lint
	$(Q)clang-format -i $(C_FILES)

lint:
	@$(NEEDS) build test lint baselines lessons
	@$(MAKE) $(PARALLEL) --keep-going --output-sync lint-format lint-python lint-shell \
	    lint-javascript lint-c

lint-format:
	$(Q)$(if $(C_FILES),clang-format --dry-run --Werror $(C_FILES))

lint-shell:
	$(Q)$(if $(SHELL_FILES),shellcheck $(SHELL_FILES))

# A Node.js that is not Debian's has to be told where Debian keeps ESLint's modules.
lint-javascript:
	$(Q)$(if $(SCRIPT_FILES),NODE_PATH=/usr/share/nodejs eslint --format unix $(SCRIPT_FILES))
	$(Q)$(if $(SCRIPT_FILES),tsc --project tools/book/site && tsc --project 06_semaphore/runtimes)

# mypy takes a folder at a time, because scripts in different folders may share a name.
lint-python:
	$(Q)$(if $(PYTHON_FILES),flake8 $(PYTHON_FILES))
	$(Q)status=0; $(foreach folder,$(sort $(dir $(TYPED_FILES))), \
	    $(PYTHON) -m mypy --no-error-summary \
	    $(filter-out $(folder)test_%,$(wildcard $(folder)*.py)) || status=1;) exit $$status

# A stamp lies beside the file's object, so it is given the same INCLUDES, and it keeps clang-tidy
# from reading a file twice.
lint-c: $(patsubst %.c,$(BUILD)/obj/%.tidy.o,$(filter %.c,$(FILES)))

$(BUILD)/obj/%.tidy.o: CPPFLAGS += $(COMMON_INCLUDES) $(LIB_INCLUDES)
$(BUILD)/obj/%.tidy.o: %.c .clang-tidy
	$(call show,TIDY)
	$(Q)clang-tidy --quiet $< -- -std=c11 $(filter -D%,$(DEFINES)) -U_FORTIFY_SOURCE $(INCLUDES) \
	    $(CPPFLAGS) $(PACKAGE_FLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	$(Q)$(COMPILE) -MM -MP -MT $@ -MF $(@:.o=.d) $< && touch $@
