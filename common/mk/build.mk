# How C becomes programs: the flags, libawait, and each stage's programs and examples.
#
#   SANITIZE=address,undefined   build with sanitizers
#   SWITCH=ucontext              switch tasks with libc in place of our assembly
#   WERROR=1                     treat warnings as errors
#   V=1                          show the commands
# A change rebuilds everything, so give each a folder: make BUILD=build/asan SANITIZE=address,undefined

CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
PARALLEL = $(if $(findstring jobserver,$(MAKEFLAGS)),,-j$(shell nproc))

Q := $(if $(V),,@)
show = @$(if $(V),:,echo '  $(1)' $@); mkdir -p $(@D)
package_flags = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(1) 2>/dev/null))
package_libs = $(shell $(PKG_CONFIG) --libs $(1) 2>/dev/null)

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes $(if $(WERROR),-Werror)
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all \
    -fno-omit-frame-pointer)
DEFINES := -D_GNU_SOURCE -DAWAIT_VERSION='"$(VERSION)"' \
    $(if $(SANITIZE),,-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2) \
    $(if $(filter ucontext,$(SWITCH)),-DAW_UCONTEXT)
PACKAGES := $(shell for name in libcurl jansson zlib libbrotlidec libzstd; do \
    $(PKG_CONFIG) --exists $$name 2>/dev/null && echo $$name; done)
PACKAGE_FLAGS := $(call package_flags,$(PACKAGES))
PACKAGE_LIBS := $(call package_libs,$(PACKAGES))

# Stack clash protection makes a large frame touch each of its pages, so none can step over the
# guard below a task's stack. A target adds its own flags with INCLUDES += and LIBS +=.
COMPILE = $(CC) -std=c11 -pthread -fstack-clash-protection $(WARNINGS) $(SANITIZERS) $(DEFINES) \
    $(INCLUDES) $(PACKAGE_FLAGS) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) -pthread $(SANITIZERS) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) \
    -Wl,--start-group $(filter %.a,$^) -Wl,--end-group \
    -Wl,--as-needed $(LIBS) $(PACKAGE_LIBS) -lm $(LDLIBS)

objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(1)))

# Another compiler or setting makes every object out of date.
SETTINGS_FILE := $(BUILD)/obj/settings
SETTINGS := $(realpath $(shell command -v $(firstword $(CC)))) $(wordlist 2,99,$(CC)) $(CFLAGS) \
    $(SANITIZE) $(SWITCH) $(VERSION)
ifneq ($(strip $(file <$(SETTINGS_FILE))),$(strip $(SETTINGS)))
$(shell mkdir -p $(BUILD)/obj)
$(file >$(SETTINGS_FILE),$(SETTINGS))
endif

# An order-only prerequisite that gives one plain message about a missing group of packages, in
# place of the compiler's many.
needs = $(1:%=$(BUILD)/obj/needs/%)
$(BUILD)/obj/needs/%:
	@$(NEEDS) --check $* && mkdir -p $(@D) && touch $@

# Plain make builds what this machine has the libraries for, and names what the rest lacks.
ifneq ($(filter all $(STAGES),$(or $(MAKECMDGOALS),all)),)
LACKING := $(shell $(NEEDS) --check build 2>/dev/null || for group in json server curl http awfetch; \
    do $(NEEDS) --check $$group 2>/dev/null || echo $$group; done)
endif
if_installed = $(if $(filter $(1),$(LACKING)),,$(2))
all:
	@$(if $(LACKING),echo 'The programs that need other libraries are left out.' >&2; \
	    $(NEEDS) --check build || true)

$(BUILD)/obj/%.o: %.c $(SETTINGS_FILE) | $(call needs,compiler)
	$(call show,CC)
	$(Q)$(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/obj/%.o: %.S $(SETTINGS_FILE) | $(call needs,compiler)
	$(call show,AS)
	$(Q)$(CC) $(DEFINES) $(CPPFLAGS) -MMD -MP -g -c -o $@ $<

$(BUILD)/%.a:
	$(call show,AR)
	$(Q)rm -f $@ && $(AR) rcs $@ $^

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

# The include paths keep the layers apart: a stage sees common/ and the lib/ of itself and of
# earlier stages. Of lib/, only the HTTP client sees common/, and libawait includes what it uses.
COMMON_INCLUDES := -Icommon/cli -Icommon/http -Icommon/output
LIB_INCLUDES_04_callbacks := -I04_callbacks/lib
LIB_INCLUDES_05_coroutines := $(LIB_INCLUDES_04_callbacks) $(addprefix -I05_coroutines/lib/,task io http)
LIB_INCLUDES_06_semaphore := $(LIB_INCLUDES_05_coroutines) -I06_semaphore/lib
LIB_INCLUDES := $(LIB_INCLUDES_06_semaphore)

# Most sources need libc alone. One that needs a library shows it by what it includes or calls.
COMMON_SOURCES := $(wildcard common/*/*.c)
LIB_SOURCES := $(wildcard $(STAGES:%=%/lib/*.c) $(STAGES:%=%/lib/*/*.[cS]))
STAGE_SOURCES := $(wildcard $(foreach folder,/ /examples/ /support/,$(STAGES:%=%$(folder)*.c)))
sources_with = $(shell grep -lE '$(1)' $(2))
HTTP_SHARED := $(addprefix common/http/,buffer.c certificates.c decoder.c framing.c url.c)
USES_http := common/http/decoder.c $(filter 05_coroutines/lib/http/% %/lib/retry.c %/lib/throttle.c,$(LIB_SOURCES)) \
    $(call sources_with,aw_(http|curl|throttle|backoff)|"demo\.h",$(STAGE_SOURCES))
USES_curl := $(call sources_with,<curl/|"(easy|certificates)\.h",$(COMMON_SOURCES) $(STAGE_SOURCES))
USES_json := $(call sources_with,<jansson|"(practice|api|demo)\.h",$(COMMON_SOURCES) $(STAGE_SOURCES))
libc_only = $(filter-out $(USES_http) $(USES_curl) $(USES_json),$(1))
$(foreach group,http curl json,$(eval $(call objects,$(USES_$(group))): | $(call needs,$(group))))

LIBAWAIT := $(BUILD)/libawait.a
LIBCOMMON := $(BUILD)/obj/common.a
SERVER := $(BUILD)/practice-server
$(LIBAWAIT): $(call objects,$(LIB_SOURCES) $(HTTP_SHARED))
$(LIBCOMMON): $(call objects,$(COMMON_SOURCES))
$(BUILD)/obj/common/%.o: INCLUDES = $(COMMON_INCLUDES)

# The parts of those two that need libc alone.
LIBAWAIT_CORE := $(BUILD)/obj/await-core.a
LIBCOMMON_CORE := $(BUILD)/obj/common-core.a
$(LIBAWAIT_CORE): $(call objects,$(call libc_only,$(LIB_SOURCES)))
$(LIBCOMMON_CORE): $(call objects,$(call libc_only,$(COMMON_SOURCES)))

# The programs on io_uring are left out where liburing is not installed.
URING_LIBS := $(call package_libs,liburing)
$(BUILD)/%_uring: LIBS += $(URING_LIBS)
LEFT_OUT := $(if $(URING_LIBS),,%_uring.c) $(foreach group,$(LACKING),$(USES_$(group))) \
    $(if $(filter awfetch,$(LACKING)),%/examples/crawl.c)
programs_in = $(patsubst %.c,$(BUILD)/%,$(filter-out $(LEFT_OUT),$(wildcard $(1)/*.c)))

# Every C file in a stage's folder or its examples/ is a program; support/ holds what they share.
define stage_rules
PROGRAMS_$(1) := $(call programs_in,$(1))
EXAMPLES_$(1) := $(call programs_in,$(1)/examples)
PROGRAMS += $$(PROGRAMS_$(1))
EXAMPLES += $$(EXAMPLES_$(1))

$(BUILD)/obj/$(1)/%.o: INCLUDES = $(COMMON_INCLUDES) -I$(1)/support $(LIB_INCLUDES_$(1))
$(BUILD)/obj/$(1)/lib/%.o: INCLUDES = $(LIB_INCLUDES_$(1))
$(BUILD)/obj/$(1).a: $(call objects,$(call libc_only,$(wildcard $(1)/support/*.c)))
$(BUILD)/obj/$(1)-examples.a: $(call objects,$(filter $(1)/support/%,$(USES_json)))

$(BUILD)/$(1)/minimal: $(1)/minimal.c $(SETTINGS_FILE) | $(call needs,compiler)
	$$(call show,CC)
	$(Q)$(CC) -fstack-clash-protection $(WARNINGS) $(SANITIZERS) $(CFLAGS) $(LDFLAGS) -o $$@ $$<

$(BUILD)/$(1)/%: $(BUILD)/obj/$(1)/%.o $(BUILD)/obj/$(1).a $(LIBCOMMON_CORE) \
    $(if $(LIB_INCLUDES_$(1)),$(LIBAWAIT_CORE))
	$$(call show,LD)
	$(Q)$$(LINK)

$(patsubst %.c,$(BUILD)/%,$(filter $(1)/examples/%,$(USES_json))): $(BUILD)/obj/$(1)-examples.a

.PHONY: $(1)
$(1): $$(PROGRAMS_$(1)) $$(EXAMPLES_$(1)) $(call if_installed,server,$(SERVER))
endef
$(foreach stage,$(STAGES),$(eval $(call stage_rules,$(stage))))
$(BUILD)/obj/05_coroutines/lib/http/%.o: INCLUDES = $(LIB_INCLUDES_05_coroutines) -Icommon/http

# What the other programs link besides.
programs_using = $(patsubst %.c,$(BUILD)/%,$(filter $(STAGE_SOURCES),$(USES_$(1))))
$(call programs_using,http): $(LIBAWAIT)
$(foreach group,curl json,$(eval $(call programs_using,$(group)): \
    $(call objects,$(filter common/%,$(USES_$(group))))))

.PHONY: programs
programs: $(PROGRAMS)
all: $(call if_installed,http,$(LIBAWAIT)) programs $(EXAMPLES)

# make -C STAGE run: GOAL is the program's source.
.PHONY: runnable
runnable:
	@$(NEEDS) server $(foreach group,http curl,$(if $(filter $(GOAL),$(USES_$(group))),$(group))) \
	    $(if $(filter %_uring.c,$(GOAL)),uring) $(if $(filter %/crawl.c,$(GOAL)),awfetch)
	@$(MAKE) $(PARALLEL) $(BUILD)/$(GOAL:.c=) $(SERVER) >/dev/null
