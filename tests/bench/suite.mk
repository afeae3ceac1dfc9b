$(BUILD)/tests/bench: | $(HARNESS) $(BUILD)/03_select_loop/fetch_epoll
