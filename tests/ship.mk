# Checks of how the project reaches a machine: set-up, installing, and a fresh system.

.PHONY: test-needs check-arrival check-install check-copy check-fresh
test-needs:
	@tests/ship/needs.sh
run-tests: $(if $(filter command environment,$(origin SUITES)),,test-needs)

check-arrival: dist
	@$(NEEDS) build course ci
	@tests/ship/arrive.sh $(BUILD)/$(DIST).tar.gz

check-install: dist
	@$(NEEDS) build install
	@$(MAKE) $(PARALLEL) $(SERVER)
	@tests/ship/install.sh $(BUILD)/$(DIST).tar.gz $(SERVER)

check-copy:
	@$(NEEDS) build portable
	@$(MAKE) $(PARALLEL) $(SERVER)
	@tests/ship/copy.sh $(SERVER) $(STAGES)
	@tests/ship/portable.sh

check-fresh:
	@$(NEEDS) fresh
	@tests/ship/fresh.sh $(BUILD)/fresh $(WHO)
