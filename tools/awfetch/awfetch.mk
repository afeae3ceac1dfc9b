# awfetch. The files of this folder are its tasks; those of parts/ never wait.

AWFETCH := $(BUILD)/awfetch
AWFETCH_PARTS := $(BUILD)/obj/tools/awfetch/parts.a
AWFETCH_INCLUDES := $(addprefix -Itools/awfetch/,. parts crawl) $(call package_flags,gumbo expat)
AWFETCH_LIBS := $(call package_libs,gumbo expat)

$(BUILD)/obj/tools/awfetch/%.o: INCLUDES = $(COMMON_INCLUDES) $(LIB_INCLUDES) $(AWFETCH_INCLUDES)
$(AWFETCH_PARTS): $(call objects,$(wildcard tools/awfetch/*/*.c))

$(AWFETCH): LIBS += $(AWFETCH_LIBS)
$(AWFETCH): $(call objects,$(wildcard tools/awfetch/*.c)) $(AWFETCH_PARTS) $(LIBCOMMON) \
    $(LIBAWAIT)
	$(call show,LD)
	$(Q)$(LINK)

all 06_semaphore: $(call if_installed,awfetch,$(AWFETCH))
$(call objects,$(wildcard tools/awfetch/*.c tools/awfetch/*/*.c)): | $(call needs,awfetch)

AWFETCH_FUZZERS := link page results robots
$(AWFETCH_FUZZERS:%=$(BUILD)/fuzzers/%): $(AWFETCH_PARTS)
$(BUILD)/fuzzers/page: private LIBS += $(AWFETCH_LIBS)
$(BUILD)/obj/tests/fuzz/%.o: INCLUDES += $(AWFETCH_INCLUDES)

.PHONY: soak
# awfetch's slow proofs, for about ten minutes (PROOFS='kills limits' narrows).
soak:
	@$(NEEDS) build soak
	@$(MAKE) $(PARALLEL) $(AWFETCH) $(SERVER)
	$(Q)$(PYTHON) tests/awfetch/soak.py $(BUILD) $(PROOFS)
