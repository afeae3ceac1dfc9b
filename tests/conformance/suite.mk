# The fence is loaded into each program under test, so it is built without sanitizers.
FENCE := $(BUILD)/tests/fence.so
$(FENCE): tools/course/conformance/fence/fence.c
	$(call show,CC)
	$(Q)$(CC) -std=c11 -D_GNU_SOURCE $(WARNINGS) $(CFLAGS) -shared -fPIC -o $@ $< -ldl

$(BUILD)/tests/conformance: | $(FENCE) $(SERVER)
run-suites: $(if $(PROGRAM),,$(PROGRAMS))
$(BUILD)/tests/conformance: $(call objects,$(wildcard tools/course/conformance/*.c))
