# test_failures.c stands between libawait and these calls, to count them and make them fail.
$(BUILD)/tests/http: private LIBS += -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc \
    -Wl,--wrap=reallocarray,--wrap=strdup,--wrap=epoll_ctl,--wrap=pthread_create \
    -Wl,--wrap=curl_easy_init,--wrap=curl_multi_init
