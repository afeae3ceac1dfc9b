# The reader's folder, and the commands that check and grade it. tools/course/work/work.sh does the work.
# A folder's name may hold spaces or quotes, so it travels in the environment, never as make words.

WORK ?= work
WORK_TARGETS := start learn exercise step hint solution catch-up grade
WORK_TOOL = WORK=$$WORK_FOLDER BUILD='$(BUILD)' CC='$(CC)' $(EXERCISE_SETTINGS) tools/course/work/work.sh
LIMIT_TOOL := $(BUILD)/work/limit

$(BUILD)/obj/tools/course/%.o: INCLUDES += -Itools/course/support $(COMMON_INCLUDES) $(LIB_INCLUDES) \
    -DBUILD_DIR='"$(BUILD)"'
$(LIMIT_TOOL): $(call objects,tools/course/work/limit.c tools/course/support/descendants.c)
	$(call show,LD)
	$(Q)$(LINK)

.PHONY: $(WORK_TARGETS) handout check-work
$(WORK_TARGETS): export WORK_FOLDER = $(value WORK)

learn: ## Show your progress through the exercises and steps, and what is next
exercise: ## Check your answer to one exercise: make exercise N=03-2
step: ## Check one step of your own runtime: make step N=7
grade: ## Mark a folder, as JSON: make -s grade WORK=DIR
learn exercise step grade:
	@$(WORK_TOOL) validate $@
	@$(NEEDS) build test >&2
	@$(MAKE) $(PARALLEL) $(LIMIT_TOOL) $(if $(filter-out step,$@),exercise-checks) \
	    $(if $(filter-out exercise,$@),project-checks) >/dev/null
	@$(WORK_TOOL) $@

start: ## Create work/, your copy of the exercises and the project (WORK=DIR names another)
hint: ## Show a hint, and one more at each asking: make hint N=7, or N=03-2
solution: ## Show a solution, leaving your files alone: make solution N=7, or N=03-2
catch-up: ## Replace your project with ours as of a step, and keep a copy: make catch-up N=7
start hint solution catch-up:
	@$(WORK_TOOL) $@

handout: ## Make a tarball of the course for a class, without solutions
	@$(MAKE) dist >/dev/null
	@tools/course/work/handout.sh $(BUILD)/$(DIST).tar.gz $(BUILD)/$(DIST)-handout.tar.gz

check-work:
	@$(NEEDS) build test ci
	@tests/course/work.sh
