# One stage as a folder of its own. TO may hold spaces, so it travels in the environment.

COPIED := $(STAGE:/=)
COPIED_LIB = $(wildcard $(patsubst -I%,%/*.[chS],$(LIB_INCLUDES_$(COPIED))))
NOT_COPIED = $(USES_json) $(if $(filter $(USES_http),$(COPIED_LIB)),,$(USES_http))
COPIED_SHARED = $(filter-out $(NOT_COPIED) $(NOT_COPIED:.c=.h), \
    $(wildcard $(COPIED)/support/*.[ch] common/*/*.[ch]) $(COPIED_LIB))

.PHONY: copy
copy: ## Write a folder that builds one stage by itself: make copy STAGE=03_select_loop TO=DIR
	$(if $(filter 1,$(words $(STAGE))),,$(error Name a stage with STAGE=, one of: $(STAGES)))
	$(if $(filter $(STAGES),$(COPIED)),,$(error STAGE must be one of: $(STAGES)))
	@test -n "$$TO" || { echo 'Name a new folder with TO=' >&2; exit 2; }
	@VERSION=$(VERSION) CURL_SOURCES='$(filter $(USES_curl) $(USES_http),$(COPIED_SHARED))' \
	    CURL_PACKAGES='$(if $(filter $(USES_http),$(COPIED_SHARED)),$(HTTP_PACKAGES),libcurl)' \
	    common/mk/copy.sh "$$TO" $(COPIED)/minimal.c $(wildcard $(COPIED)/fetch*.c) $(COPIED_SHARED)
