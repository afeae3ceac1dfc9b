$(BUILD)/tests/common: | $(PROGRAMS) $(AWFETCH)
