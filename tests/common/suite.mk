$(BUILD)/tests/common: | $(PROGRAMS_01_blocking)
