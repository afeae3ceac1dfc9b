# The web edition, from tools/book/site, and its tests in headless browsers.
#
#   REPOSITORY=ADDRESS   what a reader clones. Without it the site offers a tarball of this folder.
#   SITE_URL=ADDRESS     where the site is served, if not at the root of its host: for the 404 page

SITE_PYTHON = PYTHONPATH=tools/book/lessons:tools/book/site BUILD=$(BUILD) $(PYTHON)

.PHONY: site test-site
site: ## Build the web edition in build/site
	@$(NEEDS) site
	@$(NEEDS) --optional fonts
	@test -n "$$REPOSITORY" || $(MAKE) dist >/dev/null
	@TARBALL=$(BUILD)/$(DIST).tar.gz $(SITE_PYTHON) -m mkdocs build --quiet \
	    --config-file tools/book/site/mkdocs.yml --site-dir "$$(realpath -m $(BUILD)/site)"
	@echo 'Open $(BUILD)/site/index.html'

# Debian has Firefox, but not its driver.
GECKODRIVER := $(or $(shell command -v geckodriver),$(BUILD)/geckodriver/bin/geckodriver)
$(BUILD)/geckodriver/bin/geckodriver:
	@command -v micromamba >/dev/null || { echo 'Install geckodriver, or micromamba.' >&2; exit 1; }
	$(Q)micromamba create -q -y -p "$(abspath $(BUILD))/geckodriver" --override-channels \
	    -c conda-forge geckodriver

test-site: site $(GECKODRIVER)
	@$(NEEDS) browser
	@$(if $(REFERENCE_CHAT),$(MAKE) -s $(REFERENCE_CHAT))
	@GECKODRIVER='$(GECKODRIVER)' $(SITE_PYTHON) -m unittest discover -s tests/site $(TEST_FLAGS)
