/* The TLS recipe of docs/api/sockets.md, as a client and as a server. */
#include <criterion/criterion.h>
#include <netinet/in.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <signal.h>
#include <string.h>

#include "await.h"
#include "support.h"

enum { SIZE = 8 << 20 };

static SSL *tls_open(SSL_CTX *context, int fd) {
    signal(SIGPIPE, SIG_IGN); /* OpenSSL calls write, which raises it if the peer has gone */
    SSL *ssl = SSL_new(context);
    if (ssl)
        SSL_set_fd(ssl, fd);
    return ssl;
}

/* Takes the result of a call that failed. Returns 0 when it is time to repeat that call. */
static int tls_wait(SSL *ssl, int result) {
    int reason = SSL_get_error(ssl, result);
    ERR_clear_error(); /* the error queue is the thread's, so all tasks share it */
    if (reason == SSL_ERROR_WANT_READ || reason == SSL_ERROR_WANT_WRITE)
        return aw_wait_ready(SSL_get_fd(ssl), reason == SSL_ERROR_WANT_READ ? AW_READ : AW_WRITE);
    return reason == SSL_ERROR_SSL ? -EPROTO : -EPIPE;
}

static int shake_hands(void *ssl) {
    int result, error = 0;
    while (!error && (result = SSL_do_handshake(ssl)) <= 0)
        error = tls_wait(ssl, result);
    return error;
}

static char message[SIZE];

static int send_message(void *ssl) {
    int result, error = 0;
    while (!error && (result = SSL_write(ssl, message, SIZE)) <= 0)
        error = tls_wait(ssl, result);
    return error;
}

static int receive_message(void *ssl) {
    char bytes[5000];
    int error = 0;
    for (int total = 0; total < SIZE && !error;) {
        int result = SSL_read(ssl, bytes, sizeof bytes);
        if (result <= 0)
            error = tls_wait(ssl, result);
        else if (memcmp(bytes, message + total, (size_t)result) != 0)
            error = -EILSEQ;
        else
            total += result;
    }
    return error;
}

static SSL_CTX *make_context(void) {
    const char *pem = textf("%s/server.pem", temp_folder());
    process_run(
        (struct launch){.argv = ARGS("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes",
                                     "-subj", "/CN=test", "-keyout", pem, "-out", pem)});
    SSL_CTX *context = SSL_CTX_new(TLS_method());
    cr_assert(SSL_CTX_use_certificate_file(context, pem, SSL_FILETYPE_PEM) &&
              SSL_CTX_use_PrivateKey_file(context, pem, SSL_FILETYPE_PEM));
    return context;
}

static int talk_and_leave(void *context) {
    int listener, fds[2];
    struct sockaddr_in address;
    cr_assert_eq(aw_listen_host("127.0.0.1", 0, false, &listener), 0);
    getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    cr_assert_eq(aw_connect((struct sockaddr *)&address, sizeof address, &fds[0]), 0);
    cr_assert_eq(aw_accept(listener, &fds[1]), 0);
    SSL *client = tls_open(context, fds[0]), *server = tls_open(context, fds[1]);
    SSL_set_connect_state(client);
    SSL_set_accept_state(server);
    cr_assert_eq(aw_gather((aw_call[]){{shake_hands, client, 0}, {shake_hands, server, 0}}, 2), 0);

    aw_call calls[] = {{send_message, client, 0},
                       {send_message, server, 0},
                       {receive_message, client, 0},
                       {receive_message, server, 0}};
    cr_assert_eq(aw_gather(calls, 4), 0);

    aw_close(fds[1]);
    int error;
    while (!(error = send_message(client)))
        continue;
    SSL_free(client);
    SSL_free(server);
    aw_close(fds[0]);
    aw_close(listener);
    return error;
}

Test(openssl, sends_both_ways_at_once_and_a_peer_that_has_left_is_an_error, .timeout = 60) {
    signal(SIGPIPE, SIG_DFL);
    rng_fill(&(struct rng){1}, message, SIZE);
    SSL_CTX *context = make_context();
    cr_assert_eq(aw_run(talk_and_leave, context), -EPIPE);
    SSL_CTX_free(context);
}
