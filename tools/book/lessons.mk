# The tools that keep the lessons true. docs/contributing.md describes what they read.

.PHONY: shell lessons check-lessons test-lesson-checker lesson-programs

shell: ## Open a shell that has a practice server of its own ($PRACTICE_URL)
	@$(NEEDS) server
	@$(NEEDS) --optional shell
	@$(MAKE) $(PARALLEL) $(SERVER) >/dev/null
	@env -u MAKEFLAGS -u MAKELEVEL $(SERVER) -- env COURSE_BUILD=$(BUILD) \
	    BASH_ENV=tools/course/shell.sh bash --rcfile tools/course/shell.sh || true

lesson-programs:
	@$(NEEDS) build lessons https
	@$(MAKE) $(PARALLEL) all >/dev/null

lessons: lesson-programs
	@$(NEEDS) figures
	@BUILD=$(BUILD) $(PYTHON) tools/book/lessons/check.py --refresh $(if $(REDRAW),--redraw) $(PAGES)

check-lessons: lesson-programs
	@BUILD=$(BUILD) $(PYTHON) tools/book/lessons/check.py $(PAGES)

test-lesson-checker: lesson-programs
	@$(NEEDS) figures
	@PYTHONPATH=tools/book/lessons BUILD=$(BUILD) $(PYTHON) -m unittest discover -s tests/book
