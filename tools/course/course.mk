# The reader's commands. runner/ does the work, and builds and installs what each of them needs.
# A folder's name may hold spaces or quotes, so it travels in the environment, never as make words.

WORK ?= work
RUNNER_SETTINGS = BUILD='$(BUILD)' CC='$(CC)' PYTHON='$(PYTHON)'
RUNNER = $(RUNNER_SETTINGS) $(PYTHON) -B tools/course/runner/main.py
RUNNER_TARGETS := start learn exercise step watch debug trace hint solution diff catch-up grade conform

.PHONY: $(RUNNER_TARGETS) handout
start: ## Create work/, your copy of the exercises and the project (WORK=DIR names another)
learn: ## Show your progress through the steps and drills, and what is next
exercise: ## Check your answer to one exercise: make exercise N=03-2
step: ## Check one step of your own runtime: make step N=7
watch: ## Check the current step or exercise again at each save
debug: ## Open gdb at the fault in a step: make debug N=7 [CASE=NAME], or FILE=yours.c
trace: ## Make a page that steps through a run of your runtime: make trace N=7 [CASE=NAME], or FILE=
hint: ## Show a hint, and one more at each asking: make hint N=7, or N=03-2
solution: ## Show a solution, leaving your files alone: make solution N=7, or N=03-2
diff: ## Show what has changed since a step last passed: make diff N=7
catch-up: ## Replace your project with ours as of a step, and keep a copy: make catch-up N=7
grade: ## Mark a folder, as JSON: make -s grade WORK=DIR
conform: ## Check a fetcher of your own: make conform PROGRAM=./mine

$(RUNNER_TARGETS): export WORK_FOLDER = $(value WORK)
$(RUNNER_TARGETS):
	@$(NEEDS) course >&2
	@WORK=$$WORK_FOLDER $(RUNNER) $@

handout: ## Make a tarball of the course for a class, without solutions
	@$(MAKE) dist >/dev/null
	@bash tools/course/handout.sh $(BUILD)/$(DIST).tar.gz $(BUILD)/$(DIST)-handout.tar.gz

# A fetcher that the reader writes outside the steps. It may use any of common/ and libawait, or none.
mine: INCLUDES = $(COMMON_INCLUDES) $(LIB_INCLUDES)
mine: mine.c $(LIBCOMMON) $(LIBAWAIT) ## Build a fetcher of your own, ./mine, from your mine.c
	$(call show,CC)
	$(Q)$(COMPILE) $(LDFLAGS) -o $@ $^ $(PACKAGE_LIBS) -lm $(LDLIBS)

mine.c:
	@echo 'There is no mine.c yet. docs/conformance.md says how to start one.' >&2; exit 2

# Step 10's page runs it.
all: $(BUILD)/05_coroutines/project/cancel

# The benchmarks run the reference as it is after the last step. A handout has none.
REFERENCE := $(wildcard tools/course/reference/*/*.[chS] tools/course/reference/*/*/*.[ch])
$(BUILD)/reference/Makefile: $(REFERENCE) $(wildcard common/*/*.[ch] $(STAGES:%=%/project/*.[hm]*)) \
    $(wildcard $(STAGES:%=%/project/given/*.mk) $(STAGES:%=%/project/given/*/*))
	@rm -rf $(@D) && $(RUNNER) reference $(word 4,$(subst /, ,$(lastword $(sort $(REFERENCE))))) $(@D)

$(BUILD)/reference/fetch $(BUILD)/reference/chat/chat: $(BUILD)/reference/Makefile
	@$(MAKE) -C $(@D) CC='$(CC)' CFLAGS='$(CFLAGS)'
