# The exercises. Make builds only their checks; tests/exercises/run.sh compiles the reader's files,
# so no other target can come to depend on them.

EXERCISE_BUILD := $(BUILD)/exercises
EXERCISE_CC = $(CC) -std=c11 -D_GNU_SOURCE -U_FORTIFY_SOURCE -g -pthread $(WARNINGS) \
    -Wno-unused-parameter -Werror=implicit-function-declaration -Werror=return-type \
    -fsanitize=address,undefined -fno-sanitize-recover=all
EXERCISE_CHECKS := $(patsubst tests/%.c,$(BUILD)/%.o, \
    $(wildcard tests/exercises/*.c tests/exercises/checks/*.c))

# Checks and solutions see their own stage's exercises.h. The second pattern is for clang-tidy.
$(foreach stage,$(STAGES),$(foreach folder,checks solutions, \
    $(foreach root,$(EXERCISE_BUILD) $(BUILD)/obj/tests/exercises, \
    $(eval $(root)/$(folder)/$(firstword $(subst _, ,$(stage)))-%.o: \
        INCLUDES += -Itests/exercises -I$(stage)/exercises))))
$(EXERCISE_BUILD)/tasks.o $(BUILD)/obj/tests/exercises/tasks.tidy.o: \
    INCLUDES += -I05_coroutines/exercises

$(EXERCISE_BUILD)/%.o: tests/exercises/%.c $(wildcard tests/exercises/*.h */exercises/*.h)
	@mkdir -p $(@D)
	$(Q)$(EXERCISE_CC) $(INCLUDES) $(call package_flags,criterion) -c -o $@ $<

EXERCISES = EXERCISE_CC='$(EXERCISE_CC)' EXERCISE_BUILD='$(EXERCISE_BUILD)' \
    PKG_CONFIG='$(PKG_CONFIG)' tests/exercises/run.sh

.PHONY: learn exercise hint solution check-exercises exercise-checks
learn: ## Show your progress through the exercises, and the next one
exercise: ## Check your answer to one exercise: make exercise N=03-2
learn exercise check-exercises:
	@$(if $(filter exercise,$@),$(EXERCISES) validate "$$N")
	@$(NEEDS) build test
	@$(MAKE) $(PARALLEL) exercise-checks
	@$(EXERCISES) $@ "$$N"

hint: ## Show a hint: make hint N=03-2
solution: ## Show a solution, leaving your file alone: make solution N=03-2
hint solution:
	@$(EXERCISES) $@ "$$N"

exercise-checks: $(EXERCISE_CHECKS)
	@:
