# The Criterion suites. The C files in tests/NAME/ whose names start with test_ make, with the
# other C files of that folder and tests/support/, one program: build/tests/NAME. A suite adds its
# own flags and prerequisites in tests/NAME/suite.mk.

SUITES ?= conformance $(filter-out libraries, \
    $(sort $(patsubst tests/%/,%,$(dir $(wildcard tests/*/test_*.c)))))
CRITERION_SUITES = $(filter-out conformance,$(SUITES))
TEST_SUPPORT := $(BUILD)/obj/tests/support.a
$(TEST_SUPPORT): $(call objects,$(wildcard tests/support/*.c tools/course/support/*.c))

$(BUILD)/obj/tests/%.o: INCLUDES += -Itests/support -Itools/course/support -Itools/course/harness \
    $(COMMON_INCLUDES) $(LIB_INCLUDES) -DBUILD_DIR='"$(BUILD)"'

define suite_rules
$(BUILD)/tests/$(1): $(call objects,$(wildcard tests/$(1)/*.c)) $(TEST_SUPPORT) $(LIBCOMMON) \
    $(LIBAWAIT) $(call objects,tests/support/runner.c tests/support/private_socket.c)
	$$(call show,LD)
	$(Q)$$(LINK) $$(call package_libs,criterion)
endef
$(foreach suite,$(CRITERION_SUITES),$(eval $(call suite_rules,$(suite))))
-include $(SUITES:%=tests/%/suite.mk)

.PHONY: test run-tests run-suites
test: ## Run the test suites (SUITES=common narrows)
	@$(NEEDS) build test
	@$(MAKE) $(PARALLEL) run-tests

# run-suites builds only what the suites ask for, which is quicker while working on one.
run-tests: all
run-suites: $(if $(filter conformance,$(SUITES)),$(PROGRAMS))
run-tests run-suites: $(CRITERION_SUITES:%=$(BUILD)/tests/%) $(SERVER)
	@$(RUNNER_SETTINGS) tests/run.sh $(SUITES:%=$(BUILD)/tests/%)
