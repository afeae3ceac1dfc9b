# The conformance suite, on one program of the reader's own.

.PHONY: conform
conform: ## Run the conformance suite on PROGRAM=./mine (see docs/conformance.md for TRAITS)
	@test -n "$$PROGRAM" || { echo 'Name a program: make conform PROGRAM=./mine' >&2; exit 2; }
	@test -f "$$PROGRAM" -a -x "$$PROGRAM" || { echo "$$PROGRAM is no program: build it first" >&2; exit 2; }
	@$(NEEDS) build test
	@CONFORM_PROGRAM=$$PROGRAM CONFORM_TRAITS=$$TRAITS $(MAKE) $(PARALLEL) run-suites SUITES=conformance
