
CFLAGS ?= -O2 -g -Wall -Wextra
override CFLAGS += -pthread -fstack-clash-protection
FOLDERS := $(wildcard support/ common/*/ lib/ lib/*/)
SOURCES := $(filter-out $(CURL_SOURCES),$(wildcard $(FOLDERS:%=%*.[cS])))
OBJECTS := $(addsuffix .o,$(basename $(SOURCES)))
CURL_OBJECTS := $(CURL_SOURCES:.c=.o)
PROGRAMS := $(basename $(wildcard fetch*.c))
if_installed = $(shell pkg-config --exists $(1) 2>/dev/null && echo $(filter $(2),$(PROGRAMS)))

all: minimal $(filter-out fetch_curl fetch_uring,$(PROGRAMS)) \
    $(call if_installed,$(CURL_PACKAGES),fetch_curl) $(call if_installed,liburing,fetch_uring)

$(PROGRAMS) $(OBJECTS) $(CURL_OBJECTS): override CPPFLAGS := -D_GNU_SOURCE \
    -DAWAIT_VERSION='"$(VERSION)"' $(FOLDERS:%=-iquote %) \
    $(shell pkg-config --cflags $(CURL_PACKAGES) 2>/dev/null)
$(OBJECTS) $(CURL_OBJECTS): $(wildcard $(FOLDERS:%=%*.h))

# From an archive, a program gets only what it calls.
shared.a: $(OBJECTS)
	rm -f $@ && $(AR) rcs $@ $^

$(PROGRAMS): %: %.c shared.a
	$(LINK.c) -o $@ $(filter-out %.a,$^) shared.a $(LDLIBS)
fetch_curl: $(CURL_OBJECTS)
fetch_curl: LDLIBS += $(shell pkg-config --libs $(CURL_PACKAGES)) -lm
fetch_uring: LDLIBS += $(shell pkg-config --libs liburing)
