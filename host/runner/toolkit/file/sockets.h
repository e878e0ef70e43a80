/* What sockets are called: by the service that they reach or give, so that its connections share a name. */
#ifndef PERFHOST_TOOLKIT_FILE_SOCKETS_H
#define PERFHOST_TOOLKIT_FILE_SOCKETS_H

#include "util/number_map.h"
#include "util/strings.h"

/* The caller frees each name. */
/* From the arguments of socket. */
char *socket_name(uint32_t family, uint32_t type, uint32_t protocol);
/* `address` has the network's byte order. */
char *socket_service_name(const char *protocol, bool is_server, uint32_t family, const void *address, uint32_t port);

/* The sockets of one network namespace of the running system. Zero is none. */
struct running_sockets {
    uint64_t namespace;
    uint64_t read_at;
    struct number_map name_of_inode;
    struct strings names;
};

/* NULL when it is unknown. `now` is in nanoseconds: the kernel's lists are long, and are read about once a second. */
char *running_socket_name(struct running_sockets *sockets, int32_t pid, uint64_t inode, uint64_t now);
void running_sockets_free(struct running_sockets *sockets);

#endif
