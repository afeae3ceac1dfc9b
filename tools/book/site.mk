# The web edition, from tools/book/site, and its tests in headless Chromium.

SITE_PYTHON = PYTHONPATH=tools/book/lessons:tools/book/site BUILD=$(BUILD) $(PYTHON)

.PHONY: site test-site
site: ## Build the web edition in build/site
	@$(NEEDS) site
	@$(SITE_PYTHON) -m mkdocs build --quiet --config-file tools/book/site/mkdocs.yml \
	    --site-dir "$$(realpath -m $(BUILD)/site)"
	@echo 'Open $(BUILD)/site/index.html. Search needs a server:'
	@echo '    python3 -m http.server --bind 127.0.0.1 --directory $(BUILD)/site'

test-site: site
	@$(NEEDS) browser
	@$(if $(REFERENCE_CHAT),$(MAKE) -s $(REFERENCE_CHAT))
	@$(SITE_PYTHON) -m unittest discover -s tests/site $(TEST_FLAGS)
