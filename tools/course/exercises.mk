# The exercises. Make builds only their checks; tools/course/exercises/run.sh compiles the reader's files,
# so no other target can come to depend on them.

EXERCISE_BUILD := $(BUILD)/exercises
EXERCISE_CC = $(CC) -std=c11 -D_GNU_SOURCE -U_FORTIFY_SOURCE -g -pthread $(WARNINGS) \
    -Wno-unused-parameter -Werror=implicit-function-declaration -Werror=return-type \
    -fsanitize=address,undefined -fno-sanitize-recover=all
EXERCISE_CHECKS := $(patsubst tools/course/%.c,$(BUILD)/%.o, \
    $(wildcard tools/course/exercises/*.c tools/course/exercises/checks/*.c))

# Checks and solutions see their own stage's headers first. The second root is for clang-tidy.
TASK_HEADERS := -I05_coroutines/exercises -I05_coroutines/support
$(foreach stage,$(STAGES),$(foreach folder,checks solutions, \
    $(foreach root,$(EXERCISE_BUILD) $(BUILD)/obj/tools/course/exercises, \
    $(eval $(root)/$(folder)/$(firstword $(subst _, ,$(stage)))-%.o: \
        INCLUDES += -Itools/course/exercises -I$(stage)/exercises $(TASK_HEADERS)))))
$(EXERCISE_BUILD)/tasks.o $(BUILD)/obj/tools/course/exercises/tasks.tidy.o: INCLUDES += $(TASK_HEADERS)
$(BUILD)/obj/06_semaphore/exercises/%.o: CPPFLAGS += $(TASK_HEADERS)

define compile_check
@mkdir -p $(@D)
$(Q)$(EXERCISE_CC) $(INCLUDES) $(call package_flags,criterion) -c -o $@ $<
endef
$(EXERCISE_BUILD)/%.o: tools/course/exercises/%.c $(wildcard tools/course/exercises/*.h 0*/exercises/*.h)
	$(compile_check)
$(EXERCISE_BUILD)/%.o: tests/support/%.c
	$(compile_check)

EXERCISE_SETTINGS = EXERCISE_CC='$(EXERCISE_CC)' EXERCISE_BUILD='$(EXERCISE_BUILD)' \
    PKG_CONFIG='$(PKG_CONFIG)'

.PHONY: check-exercises exercise-checks
check-exercises:
	@$(NEEDS) build test
	@$(MAKE) $(PARALLEL) exercise-checks
	@$(EXERCISE_SETTINGS) tools/course/exercises/run.sh prove

exercise-checks: $(EXERCISE_CHECKS) $(EXERCISE_BUILD)/private_socket.o
	@:
