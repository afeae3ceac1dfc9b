#include <criterion/criterion.h>
#include <netinet/in.h>

#include "await.h"

static unsigned port_of(int listener) {
    struct sockaddr_in address = {0};
    getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    return ntohs(address.sin_port);
}

static int listen_twice(void *shared) {
    int listeners[2], client;
    cr_assert_eq(aw_listen_host("127.0.0.1", 65536, false, &listeners[0]), -EINVAL);
    cr_assert_eq(aw_listen_host("127.0.0.1", 0, *(bool *)shared, &listeners[0]), 0);
    unsigned port = port_of(listeners[0]);
    int error = aw_listen_host("127.0.0.1", port, *(bool *)shared, &listeners[1]);
    if (!error)
        aw_close(listeners[0]);
    cr_assert_eq(aw_connect_host("127.0.0.1", port, &client), 0);
    aw_close(client);
    aw_close(listeners[!error]);
    return error;
}

Test(listening, a_port_is_shared_only_on_request, .timeout = 60) {
    cr_assert_eq(aw_run(listen_twice, &(bool){false}), -EADDRINUSE);
    cr_assert_eq(aw_run(listen_twice, &(bool){true}), 0);
}
