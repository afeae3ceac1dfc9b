# libFuzzer targets. Each tests/fuzz/NAME.c is one, and starts from tests/fuzz/seeds/NAME/. One that
# needs more than common/ and libawait adds prerequisites to $(BUILD)/fuzzers/NAME.

FUZZERS ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_SECONDS ?= 10

.PHONY: fuzz run-fuzzers
fuzz:
	@$(NEEDS) build fuzz
	@$(MAKE) $(PARALLEL) run-fuzzers BUILD=$(BUILD)/fuzz CC=clang SANITIZE=address,undefined \
	    CFLAGS='-O1 -g -fsanitize=fuzzer-no-link'

$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%.o $(LIBCOMMON) $(LIBAWAIT)
	$(call show,LD)
	$(Q)$(LINK) $(LIBCOMMON) -fsanitize=fuzzer

# What a run learns stays in NAME.corpus for the next. An input that fails is saved as NAME.crash-*.
run-fuzzers: $(FUZZERS:%=$(BUILD)/fuzzers/%)
	@status=0; for fuzzer in $^; do \
	    name=$${fuzzer##*/}; seeds=tests/fuzz/seeds/$$name; [ -d $$seeds ] || seeds=; \
	    mkdir -p $$fuzzer.corpus; \
	    if $$fuzzer -max_total_time=$(FUZZ_SECONDS) -timeout=10 -artifact_prefix=$$fuzzer. \
	        $$fuzzer.corpus $$seeds >$$fuzzer.log 2>&1; \
	    then echo "ok    $$name: $$(grep '^Done' $$fuzzer.log)"; \
	    else tail -n 50 $$fuzzer.log; echo "FAIL  $$name"; status=1; fi; \
	done; exit $$status
