#include "toolkit/file/sockets.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "util/os/files.h"

enum { TYPE_BITS = 0xf, TCP_STATE_LISTEN = 10, NANOSECONDS_BETWEEN_READINGS = 1000 * 1000 * 1000 };

char *socket_name(uint32_t family, uint32_t type, uint32_t protocol)
{
    const bool is_ip = family == AF_INET || family == AF_INET6;
    if (is_ip && (type & TYPE_BITS) == SOCK_STREAM && (!protocol || protocol == IPPROTO_TCP))
        return must_copy("[tcp socket]");
    if (is_ip && (type & TYPE_BITS) == SOCK_DGRAM && (!protocol || protocol == IPPROTO_UDP))
        return must_copy("[udp socket]");
    return must_copy(family == AF_UNIX ? "[unix socket]" : family == AF_NETLINK ? "[netlink socket]" : "[socket]");
}

char *socket_service_name(const char *protocol, bool is_server, uint32_t family, const void *address, uint32_t port)
{
    char text[INET6_ADDRSTRLEN] = "";
    inet_ntop((int)family, address, text, sizeof text);
    return must_format(family == AF_INET6 ? "[%s %s [%s]:%" PRIu32 "]" : "[%s %s %s:%" PRIu32 "]", protocol,
                       is_server ? "on" : "to", text, port);
}

static void remember(struct running_sockets *sockets, uint64_t inode, char *name)
{
    number_map_set(&sockets->name_of_inode, inode, strings_intern(&sockets->names, name));
    free(name);
}

/* A line of /proc/net/tcp, or of its kin. */
struct connection {
    uint32_t addresses[2][4];
    uint32_t ports[2];
    uint32_t state;
    uint64_t inode;
};

/* The kernel prints each 32 bits of an address as a number of this machine. */
static char *read_end(char *text, uint32_t *address, uint32_t *port)
{
    text += strspn(text, " ");
    for (size_t word = 0; word < 4 && strspn(text, "0123456789ABCDEF") >= 8; word++, text += 8) {
        char digits[9] = "";
        memcpy(digits, text, 8);
        address[word] = (uint32_t)strtoul(digits, NULL, 16);
    }
    *port = (uint32_t)strtoul(text + (*text == ':'), &text, 16);
    return text;
}

static char *skip_words(char *text, int count)
{
    while (count--) {
        text += strspn(text, " ");
        text += strcspn(text, " ");
    }
    return text;
}

static struct connection read_connection(char *line)
{
    enum { WORDS_BEFORE_INODE = 5 };
    struct connection found = {0};
    line = read_end(skip_words(line, 1), found.addresses[0], &found.ports[0]);
    line = read_end(line, found.addresses[1], &found.ports[1]);
    found.state = (uint32_t)strtoul(line, &line, 16);
    found.inode = strtoull(skip_words(line, WORDS_BEFORE_INODE), NULL, 10);
    return found;
}

static char *read_list(int32_t pid, const char *list)
{
    AUTO_FREE char *path = must_format("/%" PRId32 "/net/%s", pid, list);
    return read_under("/proc", path, NULL);
}

/* The listeners come first, and lend their names to the connections that they have accepted. */
static void read_tcp(struct running_sockets *sockets, int32_t pid, uint32_t family)
{
    static const uint32_t any_address[4];
    AUTO_FREE char *text = read_list(pid, family == AF_INET ? "tcp" : "tcp6");
    struct number_map listeners = {0};
    for (char *rest = text, *line; strsep(&rest, "\n") && (line = rest) && *line;) {
        const struct connection found = read_connection(line);
        const uint64_t own = hash_bytes(found.addresses[0], sizeof any_address, found.ports[0]);
        if (found.state == TCP_STATE_LISTEN)
            number_map_set(&listeners, own, 0);
        if (number_map_get(&listeners, own) != NO_ID)
            remember(sockets, found.inode,
                     socket_service_name("tcp", true, family, found.addresses[0], found.ports[0]));
        else if (number_map_get(&listeners, hash_bytes(any_address, sizeof any_address, found.ports[0])) != NO_ID)
            remember(sockets, found.inode, socket_service_name("tcp", true, family, any_address, found.ports[0]));
        else
            remember(sockets, found.inode,
                     socket_service_name("tcp", false, family, found.addresses[1], found.ports[1]));
    }
    number_map_free(&listeners);
}

static void read_udp(struct running_sockets *sockets, int32_t pid, uint32_t family)
{
    AUTO_FREE char *text = read_list(pid, family == AF_INET ? "udp" : "udp6");
    for (char *rest = text, *line; strsep(&rest, "\n") && (line = rest) && *line;)
        remember(sockets, read_connection(line).inode, socket_name(family, SOCK_DGRAM, 0));
}

static void read_unix(struct running_sockets *sockets, int32_t pid)
{
    enum { WORDS_BEFORE_INODE = 6 };
    AUTO_FREE char *text = read_list(pid, "unix");
    for (char *rest = text, *line; strsep(&rest, "\n") && (line = rest) && *line;) {
        const uint64_t inode = strtoull(skip_words(line, WORDS_BEFORE_INODE), &line, 10);
        remember(sockets, inode,
                 *line == ' ' ? must_format("[unix on %.*s]", (int)strcspn(line + 1, "\n"), line + 1)
                              : socket_name(AF_UNIX, SOCK_STREAM, 0));
    }
}

char *running_socket_name(struct running_sockets *sockets, int32_t pid, uint64_t inode, uint64_t now)
{
    uint32_t name = number_map_get(&sockets->name_of_inode, inode);
    AUTO_FREE char *path = must_format("/proc/%" PRId32 "/ns/net", pid);
    struct stat namespace;
    if (name == NO_ID && stat(path, &namespace) == 0 &&
        (namespace.st_ino != sockets->namespace || now - sockets->read_at > NANOSECONDS_BETWEEN_READINGS)) {
        running_sockets_free(sockets);
        *sockets = (struct running_sockets){namespace.st_ino, now};
        read_tcp(sockets, pid, AF_INET);
        read_tcp(sockets, pid, AF_INET6);
        read_udp(sockets, pid, AF_INET);
        read_udp(sockets, pid, AF_INET6);
        read_unix(sockets, pid);
        name = number_map_get(&sockets->name_of_inode, inode);
    }
    return name == NO_ID ? NULL : must_copy(sockets->names.by_id.items[name]);
}

void running_sockets_free(struct running_sockets *sockets)
{
    number_map_free(&sockets->name_of_inode);
    strings_free(&sockets->names);
}
