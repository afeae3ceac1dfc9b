# The conformance suite, on one program of the reader's own.

.PHONY: conform
conform: ## Check a fetcher of your own: make conform PROGRAM=./mine
	@test -n "$$PROGRAM" || { echo 'Name a program: make conform PROGRAM=./mine' >&2; exit 2; }
	@test -f "$$PROGRAM" -a -x "$$PROGRAM" || { echo "$$PROGRAM is not a program: build it first" >&2; exit 2; }
	@$(NEEDS) build test
	@CONFORM_PROGRAM=$$PROGRAM CONFORM_TRAITS=$$TRAITS $(MAKE) $(PARALLEL) run-suites SUITES=conformance
	@case $$TRAITS in *sleeps* | *one-thread* | '') ;; *) echo 'These traits allow a busy loop,' \
	    'or threads. To rule those out, add "sleeps one-thread" to TRAITS.' ;; esac

# A fetcher that the reader writes outside the steps. It may use any of common/ and libawait, or none.
mine: INCLUDES = $(COMMON_INCLUDES) $(LIB_INCLUDES)
mine: mine.c $(LIBCOMMON) $(LIBAWAIT) ## Build a fetcher of your own, ./mine, from your mine.c
	$(call show,CC)
	$(Q)$(COMPILE) $(LDFLAGS) -o $@ $^ $(PACKAGE_LIBS) -lm $(LDLIBS)

mine.c:
	@echo 'There is no mine.c yet. docs/conformance.md says how to start one.' >&2; exit 2
