$(BUILD)/tests/libraries: private LIBS += $(call package_libs,hiredis openssl)
$(BUILD)/tests/libraries: | $(BUILD)/tests/postgres_client

$(BUILD)/tests/postgres_client: $(BUILD)/obj/tests/libraries/example/postgres_client.o $(LIBAWAIT)
	$(call show,LD)
	$(Q)$(LINK) $(call package_libs,libpq)
