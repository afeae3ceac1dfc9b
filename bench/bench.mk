# The benchmarks. docs/benchmarks.md has their settings and the method.

GO ?= go
CURL ?= curl
WORK ?= work
HARNESS := $(BUILD)/harness
PEERS := $(BUILD)/peers
BENCH_PROGRAMS := bench/harness/measure.c bench/tasks.c
PUBLISHED := bench bench-tasks bench-full
BENCHMARKS := $(PUBLISHED) bench-yours

$(HARNESS): $(call objects,$(filter-out $(BENCH_PROGRAMS),$(wildcard bench/*.c bench/harness/*.c))) \
    | $(BUILD)/measure
$(HARNESS): LIBS += $(call package_libs,jansson)
$(BUILD)/obj/bench/harness/%.o: INCLUDES = -Ibench $(call package_flags,jansson)
$(BUILD)/measure: $(call objects,bench/harness/measure.c bench/harness/util.c)
$(PEERS)/await-tasks: $(call objects,bench/tasks.c) $(LIBAWAIT_CORE)
$(BUILD)/obj/bench/tasks.o: INCLUDES = $(LIB_INCLUDES)
$(PEERS)/libuv-server: $(call objects,bench/baselines/server_libuv.c)
$(PEERS)/libuv-server: LIBS += $(call package_libs,libuv)
$(PEERS)/threads-server: $(call objects,bench/baselines/server_threads.c)
$(HARNESS) $(BUILD)/measure $(addprefix $(PEERS)/,await-tasks libuv-server threads-server):
	$(call show,LD)
	$(Q)$(LINK)

all: $(call if_installed,json,$(HARNESS)) $(PEERS)/await-tasks $(PEERS)/threads-server

# Go's cache knows when its compiler or the source has changed. With no Go, the peer is absent.
go_peer = if command -v "$$GO" >/dev/null; then \
    GOCACHE="$$(realpath -m $(PEERS)/go-cache)" CGO_ENABLED=0 \
    "$$GO" build -o $(PEERS)/go-$(1) bench/baselines/$(1).go; else rm -f $(PEERS)/go-$(1); fi

# A handout has no reference solution.
REFERENCE_FETCH = $(if $(wildcard tools/course/reference),$(BUILD)/reference/fetch)
REFERENCE_CHAT = $(REFERENCE_FETCH:%/fetch=%/chat/chat)

# awfetch on the libcurl that CURL comes with, if that has a libcurl.pc. Each version gets a folder
# of its own, and $(PEERS)/libcurl leads to the one in use.
awfetch_on_curl = rm -f $(PEERS)/libcurl; lib=$$(dirname "$$(command -v "$$CURL")")/../lib; \
    if [ -f "$$lib/pkgconfig/libcurl.pc" ]; then \
    lib=$$(realpath "$$lib") && export PKG_CONFIG_PATH="$$lib/pkgconfig" && \
    name=libcurl-$$($(PKG_CONFIG) --modversion libcurl) && ln -s "$$name" $(PEERS)/libcurl && \
    $(MAKE) $(PARALLEL) -s BUILD=$(PEERS)/$$name LDFLAGS="-Wl,-rpath,$$lib" $(PEERS)/$$name/awfetch; fi

.PHONY: $(BENCHMARKS) bench-docs
$(BENCHMARKS) bench-docs: export BUILD := $(BUILD)
$(BENCHMARKS): export PYTHON := $(PYTHON)
$(BENCHMARKS): export PYTHONDONTWRITEBYTECODE := 1
$(BENCHMARKS): export GO := $(GO)
$(BENCHMARKS): export CURL := $(CURL)
$(BENCHMARKS): export CC := $(CC)
$(BENCHMARKS): export CFLAGS := $(CFLAGS)
$(BENCHMARKS): export WORK := $(WORK)

bench: ## Time the stages beside Python, and plot them (QUICK=1 is shorter)
	@$(NEEDS) server http bench
	@$(NEEDS) --optional baselines strace uring
	@$(MAKE) $(PARALLEL) -s $(HARNESS) $(SERVER) programs $(REFERENCE_FETCH)
	@$(HARNESS) $@

bench-yours: ## Time your programs beside asyncio and the nearest stage, in at most a minute
	@$(NEEDS) server bench
	@$(NEEDS) --optional baselines $$(test -d "$$WORK"/project/chat && echo wrk)
	@$(MAKE) $(PARALLEL) -s $(HARNESS) $(SERVER) $(filter %/fetch %/fetch_epoll,$(PROGRAMS))
	@$(HARNESS) $@

bench-tasks:
	@$(NEEDS) json bench
	@$(NEEDS) --optional baselines runtimes
	@$(MAKE) $(PARALLEL) -s $(HARNESS) $(PEERS)/await-tasks $(PEERS)/threads-server \
	    $(filter %/http_server,$(EXAMPLES)) $(REFERENCE_CHAT)
	@if $(PKG_CONFIG) --exists libuv; then $(MAKE) -s $(PEERS)/libuv-server; fi
	@$(call go_peer,tasks)
	@$(call go_peer,server)
	@$(HARNESS) $@

bench-full:
	@$(NEEDS) build bench
	@$(NEEDS) --optional baselines peers
	@$(MAKE) $(PARALLEL) -s $(HARNESS) $(SERVER) $(PROGRAMS) $(AWFETCH) $(REFERENCE_FETCH)
	@$(call go_peer,fetch)
	@bench/setup-nginx.sh $(PEERS)
	@+$(awfetch_on_curl)
	@$(HARNESS) $@

bench-docs: $(HARNESS)
	@bench/publish.sh $(PUBLISHED)
