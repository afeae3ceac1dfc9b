$(BUILD)/obj/tests/awfetch/%.o: INCLUDES += $(AWFETCH_INCLUDES)
$(BUILD)/tests/awfetch: private LIBS += $(AWFETCH_PARTS) $(LIBCOMMON) $(AWFETCH_LIBS)
$(BUILD)/tests/awfetch: $(AWFETCH) $(BUILD)/01_blocking/fetch
$(BUILD)/tests/awfetch: $(BUILD)/obj/tools/awfetch/scheduler.o
