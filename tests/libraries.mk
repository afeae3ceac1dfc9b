# tests/libraries drives other libraries from tasks. It is no part of make test, which would
# otherwise need their headers and a PostgreSQL server.

$(BUILD)/obj/tests/libraries/%.o: INCLUDES += $(call package_flags,libpq)

.PHONY: check-libraries
check-libraries:
	@$(NEEDS) build test libraries
	@$(MAKE) $(PARALLEL) SUITES=libraries $(BUILD)/tests/libraries
	@tests/libraries/with-postgres.sh $(BUILD)/postgres tests/run.sh $(BUILD)/tests/libraries
