/* common/cli/easy.c, the libcurl set-up of stages 01 to 04, agrees with the client. */
#include <criterion/criterion.h>
#include <string.h>

#include "support.h"

TestSuite(easy, .timeout = 60);

static const char *fetch(const char *url, const char *variable) {
    return process_run((struct launch){.argv = ARGS(BUILD_DIR "/03_select_loop/fetch_curl", url),
                                       .env = ARGS("CURL_CA_BUNDLE", variable)})
        ->out;
}

Test(easy, framing_that_could_lose_part_of_a_body_is_a_failure) {
    const char *cases[][2] = {
        {"206 x\r\nContent-Range: bytes 0-1/9\r\nContent-Length: 2\r\n\r\nok", "partial"},
        {"200 x\r\nContent-Length: 4\r\nContent-Length: 2\r\n\r\nokay", "Content-Length"},
        {"200 x\r\nContent-Length: 2, 2, 5\r\n\r\nokay!", "Content-Length"},
        {"200 x\r\nContent-Length: 2,\r\n 5\r\n\r\nokay!", "Content-Length"},
        {"200 x\r\nTransfer-Encoding: gzip, chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n", "Transfer-Enc"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct script script = {.reply = textf("HTTP/1.1 %s", cases[i][0])};
        const char *out = fetch(script_start(&script, 1).url, NULL);
        cr_assert(strstr(out, cases[i][1]), "%s", out);
    }
}

Test(easy, a_refused_tunnel_is_named) {
    struct script script = {.reply = "HTTP/1.1 407 x\r\nContent-Length: 0\r\n\r\n"};
    /* Only our proxy hears the name. */
    const char *out =
        fetch("https://site.invalid/", textf("https_proxy=%s", script_start(&script, 1).url));
    cr_assert(strstr(out, "the proxy answered CONNECT with status 407"), "%s", out);
}

Test(easy, the_environment_names_certificates) {
    const char *directory = temp_folder();
    file_write(directory, "page", "hello", 5);
    struct test_server server = tls_start(directory);
    const char *url = textf("%s/page", server.url);
    cr_assert(strstr(fetch(url, NULL), "certificate"));
    cr_assert_not(strstr(fetch(url, textf("SSL_CERT_FILE=%s", server.certificate)), "certificate"));
}
