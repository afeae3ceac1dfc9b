# The code that steps 13 and 14 give to the reader.
GIVEN_TO_PROGRAMS := $(wildcard 06_semaphore/project/given/*/*.c)
GIVEN_INCLUDES := $(sort $(addprefix -iquote,$(dir $(GIVEN_TO_PROGRAMS)))) -Itools/awfetch/crawl
$(BUILD)/obj/tests/given/%.o: INCLUDES += $(GIVEN_INCLUDES)
$(BUILD)/obj/06_semaphore/project/given/%.o: INCLUDES += $(GIVEN_INCLUDES)
$(BUILD)/tests/given: $(call objects,$(GIVEN_TO_PROGRAMS) tools/awfetch/crawl/robots.c)
$(BUILD)/tests/given: private LIBS += $(LIBCOMMON) $(call package_libs,libcurl)
