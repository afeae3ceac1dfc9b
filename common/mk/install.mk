# The shared libraries, installing, and the source tarball. PREFIX and DESTDIR may hold spaces or
# quotes, so they reach the recipes through the environment and never as make words.

PREFIX ?= /usr/local
PUBLIC_HEADERS := $(filter-out %/aw_context.h, \
    $(wildcard $(STAGES:%=%/lib/aw_*.h) $(STAGES:%=%/lib/*/aw_*.h))) 06_semaphore/lib/await.h
DIST := await-in-c-$(VERSION)
DIST_FILES := $(STAGES) bench common docs tests tools Makefile LICENSE $(wildcard *.md) setup.cfg \
    .ci .clang-format .clang-tidy .devcontainer .github .gitattributes .gitignore

# HTTP is a shared library of its own, so that a program without it loads libc alone. libawait.a
# holds both, from the same objects. Raise ABI when a program built before would break.
ABI := 1
SHARED_NAMES := libawait libawait-http
SHARED_LIBRARIES := $(SHARED_NAMES:%=$(BUILD)/%.so.$(ABI))
HTTP_PACKAGES := libcurl zlib libbrotlidec libzstd
LIBRARY_OBJECTS := $(call objects,$(LIB_SOURCES) $(HTTP_SHARED))
HTTP_OBJECTS := $(filter $(call objects,$(USES_http) $(HTTP_SHARED)),$(LIBRARY_OBJECTS))
$(LIBRARY_OBJECTS): COMPILE += -fPIC -fvisibility=hidden -fno-semantic-interposition

$(BUILD)/libawait.so.$(ABI): $(filter-out $(HTTP_OBJECTS),$(LIBRARY_OBJECTS))
$(BUILD)/libawait-http.so.$(ABI): $(HTTP_OBJECTS) $(BUILD)/libawait.so.$(ABI)
$(BUILD)/libawait-http.so.$(ABI): private LIBS = -Wl,-rpath,'$$ORIGIN' \
    $(call package_libs,$(HTTP_PACKAGES)) -lm
$(SHARED_LIBRARIES):
	$(call show,LD)
	$(Q)$(CC) -shared -pthread $(SANITIZERS) $(CFLAGS) $(LDFLAGS) -o $@ -Wl,-soname,$(@F) \
	    -Wl,-z,defs,-Bsymbolic-functions,--as-needed $^ $(LIBS)

.PHONY: install uninstall dist
# A shell other than bash leaves the ~ of PREFIX=~/.local alone.
install uninstall: export INSTALL_PREFIX = $(if $(filter ~/%,$(firstword $(PREFIX))),$(subst \
    ~/,$(HOME)/,$(PREFIX)),$(PREFIX))
install uninstall: export ROOT = $(DESTDIR)$(INSTALL_PREFIX)
CHECK_PREFIX = case $$INSTALL_PREFIX in /*) ;; \
    *) echo "PREFIX must be an absolute path, not '$$INSTALL_PREFIX'." >&2; exit 1 ;; esac

# In await.pc:
#  - No Requires: a program without HTTP builds without the development files of HTTP_PACKAGES.
#    libawait-http.so is a linker script that names their run-time libraries, for a program that
#    calls libcurl itself or links libawait.a.
#  - --as-needed leaves out the libraries that a program does not call.
#  - The rpath finds ours under any PREFIX, with no ldconfig or LD_LIBRARY_PATH. It stands between
#    two -l flags, or pkgconf would not escape its spaces.
#  - Stack clash protection keeps a large frame from stepping over the guard below a task's stack.
RPATH = $(if $(filter /usr,$(PREFIX)),,-Wl,-rpath,$${prefix}/lib)
HTTP_FOLDERS = $(filter -L%,$(call package_libs,$(HTTP_PACKAGES)))
install: ## Install awfetch and libawait (PREFIX=/usr/local, DESTDIR=)
	@$(CHECK_PREFIX)
	@$(NEEDS) build
	@$(MAKE) $(PARALLEL) $(LIBAWAIT) $(SHARED_LIBRARIES) $(BUILD)/awfetch
	$(Q)umask 022 && mkdir -p "$$ROOT/bin" "$$ROOT/include/await" \
	    "$$ROOT/lib/pkgconfig" "$$ROOT/share/await" "$$ROOT/share/man/man1"
	$(Q)install -m 755 $(BUILD)/awfetch "$$ROOT/bin"
	$(Q)install -m 644 tools/awfetch/awfetch.1 "$$ROOT/share/man/man1"
	$(Q)install -m 644 $(PUBLIC_HEADERS) "$$ROOT/include/await"
	$(Q)install -m 644 05_coroutines/lib/await.gdb "$$ROOT/share/await"
	$(Q)install -m 644 $(LIBAWAIT) "$$ROOT/lib"
	$(Q)ln -sf libawait.a "$$ROOT/lib/libawait-http.a"
	$(Q)for name in $(SHARED_NAMES); do \
	    install -m 755 $(BUILD)/$$name.so.$(ABI) "$$ROOT/lib/$$name.so.$(VERSION)" && \
	    ln -sf $$name.so.$(VERSION) "$$ROOT/lib/$$name.so.$(ABI)" || exit; done
	$(Q)ln -sf libawait.so.$(ABI) "$$ROOT/lib/libawait.so"
	$(Q)needed=$$(objdump -p $(BUILD)/libawait-http.so.$(ABI) | \
	    awk '$$1 == "NEEDED" && $$2 ~ /^lib(curl|z|brotli)/ { print $$2 }' | xargs) && \
	    printf '%s\n' '/* GNU ld script */' "INPUT(libawait-http.so.$(ABI) AS_NEEDED($$needed))" \
	    >$(BUILD)/libawait-http.so
	$(Q)install -m 644 $(BUILD)/libawait-http.so "$$ROOT/lib"
	$(Q)printf '%s\n' "prefix=$$(printf %s "$$INSTALL_PREFIX" | sed 's/[ #"'\''\\]/\\&/g')" '' \
	    'Name: await' \
	    'Description: Tasks, sockets and HTTP on one event loop' \
	    'Version: $(VERSION)' \
	    'Cflags: -I$${prefix}/include/await -pthread -fstack-clash-protection' \
	    'Libs: -L$${prefix}/lib $(HTTP_FOLDERS) -Wl,--as-needed -lawait-http -lawait $(RPATH) -lm -pthread' \
	    >"$$ROOT/lib/pkgconfig/await.pc"
	$(Q)chmod 644 "$$ROOT/lib/pkgconfig/await.pc"
	@echo "Installed awfetch and libawait in $$ROOT"

uninstall: ## Remove what make install put in PREFIX
	@$(CHECK_PREFIX)
	$(Q)rm -f "$$ROOT/bin/awfetch" "$$ROOT/share/man/man1/awfetch.1" \
	    $(foreach suffix,a so so.$(ABI) so.$(VERSION),$(SHARED_NAMES:%="$$ROOT/lib/%.$(suffix)")) \
	    "$$ROOT/lib/pkgconfig/await.pc" "$$ROOT/share/await/await.gdb" \
	    $(foreach header,$(notdir $(PUBLIC_HEADERS)),"$$ROOT/include/await/$(header)")
	$(Q)for folder in "$$ROOT/include/await" "$$ROOT/share/await"; do \
	    [ ! -d "$$folder" ] || rmdir --ignore-fail-on-non-empty "$$folder"; done

# In a clone, only tracked files go in, so that nothing stray is published.
dist:
	@mkdir -p $(BUILD)
	$(Q)if [ -e .git ]; then git ls-files; else find $(DIST_FILES) -type f ! -name '*.pyc'; fi \
	    >$(BUILD)/dist-files
	$(Q)tar -czf $(BUILD)/$(DIST).tar.gz --owner=0 --group=0 --transform 's,^,$(DIST)/,S' \
	    -T $(BUILD)/dist-files
	@echo $(BUILD)/$(DIST).tar.gz
