# Proofs of the course's checks and commands, and what clang-tidy needs to read its C.

COURSE_TEST = $(RUNNER_SETTINGS) PYTHONPATH=tools/course/runner:tests/site $(PYTHON) -B

.PHONY: check-exercises check-project check-mutants check-monitor check-work
check-exercises:
	@$(NEEDS) course sanitizers
	@$(COURSE_TEST) tests/course/test_exercises.py

check-project:
	@$(NEEDS) build test arm64
	@$(MAKE) $(PARALLEL) $(SERVER) $(BUILD)/reference/fetch >/dev/null
	@$(COURSE_TEST) tests/course/test_steps.py $(PROOFS)

MUTANTS ?= --sample 60
check-mutants:
	@$(NEEDS) course sanitizers
	@$(COURSE_TEST) tests/course/mutate.py $(MUTANTS)

check-monitor:
	@$(NEEDS) course sanitizers server gdb browser
	@$(COURSE_TEST) -m unittest discover -s tests/course/monitor $(TEST_FLAGS)

check-work:
	@$(NEEDS) build test ci
	@$(MAKE) $(PARALLEL) $(SERVER) >/dev/null
	@$(COURSE_TEST) tests/course/test_runner.py
	@bash tests/course/work.sh

$(BUILD)/obj/tools/course/%.o: INCLUDES += $(addprefix -Itools/course/,support harness conformance) \
    -DBUILD_DIR='"$(BUILD)"'

# An exercise's checks and solution see their own stage's headers first.
TASK_HEADERS := -I05_coroutines/exercises -I05_coroutines/support
$(foreach stage,$(STAGES),$(foreach folder,checks solutions, \
    $(eval $(BUILD)/obj/tools/course/exercises/$(folder)/$(firstword $(subst _, ,$(stage)))-%.o: \
        INCLUDES += -Itools/course/exercises -I$(stage)/exercises $(TASK_HEADERS))))
$(BUILD)/obj/tools/course/exercises/tasks.tidy.o: INCLUDES += $(TASK_HEADERS)
$(BUILD)/obj/06_semaphore/exercises/%.o: CPPFLAGS += $(TASK_HEADERS)

# A step's checks and reference see the headers of the reference at that step.
STEP_TIDY := $(patsubst %.c,$(BUILD)/obj/%.tidy.o,$(filter %.c,$(REFERENCE)) \
    $(wildcard tools/course/steps/*/*.c tests/course/*/*.c $(STAGES:%=%/project/*/*.c) \
    $(STAGES:%=%/project/given/*/*.c)))
$(STEP_TIDY): | $(BUILD)/reference/steps
$(STEP_TIDY): INCLUDES += -iquote $(BUILD)/reference/steps/$(notdir $(@D)) -iquote $(BUILD)/reference \
    -Itools/course/harness $(foreach folder,given/chat given/crawl crawl,-iquote $(BUILD)/reference/$(folder))
$(BUILD)/reference/steps: $(BUILD)/reference/Makefile
	@for step in $$(ls tools/course/reference); do $(RUNNER) reference $$step $@/$$step; done
	@$(COURSE_TEST) tests/course/designs.py $@/second_design
