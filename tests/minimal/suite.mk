# Each minimal.c is built a second time as a reader would, with plain cc, but with warnings as
# errors and with a send that takes three bytes at a time.
$(BUILD)/tests/short_send/%: %/minimal.c tests/minimal/short_send.c
	$(call show,CC)
	$(Q)$(CC) -Wall -Wextra -Werror -Wl,--wrap=send -o $@ $^

$(BUILD)/tests/minimal: | $(STAGES:%=$(BUILD)/%/minimal) $(STAGES:%=$(BUILD)/tests/short_send/%)
