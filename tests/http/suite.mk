# test_failures.c stands between libawait and these calls, to count them and make them fail.
$(BUILD)/tests/http: private LIBS += -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc \
    -Wl,--wrap=reallocarray,--wrap=strdup,--wrap=epoll_ctl,--wrap=pthread_create \
    -Wl,--wrap=curl_easy_init,--wrap=curl_multi_init
$(BUILD)/tests/http: private LIBS += $(call package_libs,libbrotlienc)
$(BUILD)/tests/http: | $(BUILD)/03_select_loop/fetch_curl

# The oldest that we support, two that pause wrongly, and the newest.
# LIBCURLS='8.5 newest' narrows.
LIBCURLS ?= 7.81 8.5 8.18 newest

# Only libcurl's own headers are taken from the prefix, which holds its dependencies' too.
$(BUILD)/libcurl-%/include/curl:
	@command -v micromamba >/dev/null || { \
	    echo 'This check installs libcurl from conda-forge, and micromamba is not in PATH.' \
	        'See https://mamba.readthedocs.io for how to install it.' >&2; exit 1; }
	$(Q)micromamba create -q -y -p "$(abspath $(BUILD))/libcurl-$*/prefix" --override-channels \
	    -c conda-forge $(if $(filter newest,$*),libcurl,libcurl=$*)
	$(Q)mkdir -p $(@D) && ln -sfn ../prefix/include/curl $@

.PHONY: check-libcurl
check-libcurl: $(LIBCURLS:%=$(BUILD)/libcurl-%/include/curl) ## Run the HTTP and awfetch suites on other libcurls (needs micromamba)
	@$(NEEDS) build test
	@status=0; for build in $(LIBCURLS:%=$(BUILD)/libcurl-%); do \
	    grep 'define LIBCURL_VERSION ' $$build/include/curl/curlver.h; \
	    $(MAKE) $(PARALLEL) BUILD=$$build SUITES='http awfetch' CPPFLAGS=-I$$build/include \
	        LDFLAGS="-L$$build/prefix/lib -Wl,-rpath,'$$(realpath $$build)/prefix/lib'" \
	        run-suites || status=1; \
	done; exit $$status
