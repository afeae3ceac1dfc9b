/* libcurl's reasons for a failed transfer, as an errno and in words. */
#include <string.h>

#include "http_exchange.h"

static int error_of(CURLcode code) {
    switch (code) {
    case CURLE_URL_MALFORMAT:
        return -EINVAL;
    case CURLE_OUT_OF_MEMORY:
        return -ENOMEM;
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY:
        return -ENXIO;
    case CURLE_OPERATION_TIMEDOUT:
        return -ETIMEDOUT;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
        return -EKEYREJECTED;
    case CURLE_GOT_NOTHING:
    case CURLE_PARTIAL_FILE:
    case CURLE_SEND_ERROR:
    case CURLE_SEND_FAIL_REWIND:
    case CURLE_RECV_ERROR:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
        return -ECONNRESET;
    default:
        return -EPROTO;
    }
}

/* libcurl has one code for a handshake that was refused and one whose connection broke. Only the
 * TLS library's words tell them apart: OpenSSL's, and then GnuTLS's. */
static bool handshake_broke(const char *words) {
    static const char *const signs[] = {
        "SSL_ERROR_SYSCALL", "SSL_ERROR_ZERO_RETURN",   "unexpected eof", "Recv failure",
        "Send failure",      "non-properly terminated", "pull function",  "push function"};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (strstr(words, signs[i]))
            return true;
    return strstr(words, strerror(ECONNRESET)) != NULL;
}

void aw_fail_transfer(aw_exchange *exchange) {
    aw_response *response = exchange->response;
    CURLcode code = exchange->code;
    const char *words = exchange->curl_error[0] ? exchange->curl_error : curl_easy_strerror(code);
    long system_error = 0;
    long proxy_status = 0;
    curl_easy_getinfo(exchange->transfer.easy, CURLINFO_OS_ERRNO, &system_error);
    curl_easy_getinfo(exchange->transfer.easy, CURLINFO_HTTP_CONNECTCODE, &proxy_status);
    if (proxy_status >= 300) {
        bool transient = proxy_status == 429 || (proxy_status >= 502 && proxy_status <= 504);
        aw_response_fail(response, transient ? -ECONNREFUSED : -EACCES,
                         "the proxy answered CONNECT with status %ld%s", proxy_status,
                         proxy_status == 407 ? ": it wants credentials" : "");
    } else if (code == CURLE_COULDNT_CONNECT) {
        int error = exchange->transfer.socket_error;
        if (!error)
            error = system_error ? (int)-system_error : -ECONNREFUSED;
        aw_response_fail(response, error, "cannot connect: %s", strerror(-error));
    } else if (code == CURLE_SSL_CONNECT_ERROR && handshake_broke(words)) {
        aw_response_fail(response, -ECONNRESET, "the connection broke during the TLS handshake");
    } else {
        aw_response_fail(response, error_of(code), "%s", words);
    }
}
