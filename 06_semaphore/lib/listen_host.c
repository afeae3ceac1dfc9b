/* Listening by host and port. */
#include "aw_socket.h"
#include "aw_workers.h"
#include "lookup.h"

/* A name may have addresses that this machine lacks. Any other failure, such as a port that is in
 * use, must not be hidden by trying another. */
static bool is_unavailable(int error) {
    return error == -EADDRNOTAVAIL || error == -EAFNOSUPPORT;
}

int aw_listen_host(const char *host, unsigned port, bool shared, int *fd) {
    *fd = -1;
    aw_ip_list list;
    int error = aw_checkpoint();
    if (error || (error = aw_lookup_all(host, port, &list)))
        return error;
    error = -EADDRNOTAVAIL;
    const sa_family_t families[] = {AF_INET, AF_INET6};
    for (size_t family = 0; family < 2; family++)
        for (size_t i = 0; i < list.count && is_unavailable(error); i++) {
            const aw_ip_address *address = &list.addresses[i];
            if (address->any.sa_family == families[family])
                error = (shared ? aw_listen_shared : aw_listen)(&address->any,
                                                                aw_ip_length(address), fd);
        }
    return error;
}
