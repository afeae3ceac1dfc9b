# The practice server. It shares no code with the programs that it serves.

$(BUILD)/obj/bench/server/%.o: INCLUDES = $(call package_flags,libevent)
$(SERVER): $(call objects,$(wildcard bench/server/*.c))
	$(call show,LD)
	$(Q)$(LINK) $(call package_libs,libevent)

$(call objects,$(wildcard bench/server/*.c)): | $(call needs,server)
all: $(call if_installed,server,$(SERVER))
