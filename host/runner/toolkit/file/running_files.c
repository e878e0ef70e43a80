#include "toolkit/file/running_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

#define DELETED " (deleted)"

/* The /proc of another PID namespace has other processes under perf's numbers. */
static bool is_own_proc(void)
{
    char own[16] = "";
    return readlink("/proc/self", own, sizeof own - 1) > 0 && strtol(own, NULL, 10) == getpid();
}

struct open_file *running_file(struct running_sockets *sockets, int32_t pid, int32_t number, uint64_t now)
{
    AUTO_FREE char *path = number == AT_FDCWD ? must_format("/proc/%" PRId32 "/cwd", pid)
                                              : must_format("/proc/%" PRId32 "/fd/%" PRId32, pid, number);
    char link[PATH_MAX + sizeof DELETED] = "";
    if (!is_own_proc() || readlink(path, link, sizeof link - 1) <= 0)
        return NULL;
    if (ends_with(link, DELETED))
        link[strlen(link) - strlen(DELETED)] = '\0';
    if (*link == '/')
        return open_file_new(PH_FILE_PATH, must_copy(link));
    if (starts_with(link, "pipe:"))
        return open_file_new(PH_FILE_PIPE, must_copy("[pipe]"));
    if (starts_with(link, "socket:[")) {
        char *name = running_socket_name(sockets, pid, strtoull(strchr(link, '[') + 1, NULL, 10), now);
        struct open_file *socket = open_file_new(PH_FILE_SOCKET, name ?: must_copy("[socket]"));
        socket->is_vague = !name;
        return socket;
    }
    /* Such as "anon_inode:[eventfd]", "anon_inode:inotify" or "net:[4026531840]". */
    const char *kind = starts_with(link, "anon_inode:") ? strchr(link, ':') + 1 : link;
    kind += *kind == '[';
    return open_file_new(PH_FILE_OTHER, must_format("[%.*s]", (int)strcspn(kind, ":]"), kind));
}

static void inherit(struct descriptors *table, struct running_sockets *sockets, int32_t number, int32_t own,
                    uint64_t now)
{
    struct open_file *file = running_file(sockets, getpid(), own, now);
    if (file)
        descriptors_set(table, (struct slot){number, SLOT_OPEN, STAYS_AT_EXEC, file});
    else
        table->is_complete = false;
}

/* perf leaves a few descriptors of its own to the command. They may pass for free, but the command does not use them.
 */
struct descriptors *descriptors_of_command(struct running_sockets *sockets, int32_t pid, bool shares_input,
                                           uint64_t now)
{
    struct descriptors *table = descriptors_new(pid);
    DIR *own = opendir("/proc/self/fd");
    table->is_complete = own;
    for (const struct dirent *entry; own && (entry = readdir(own));) {
        const int32_t number = (int32_t)strtol(entry->d_name, NULL, 10);
        if (number > STDERR_FILENO && fcntl(number, F_GETFD) == 0)
            inherit(table, sockets, number, number, now);
    }
    if (own)
        closedir(own);
    if (shares_input)
        inherit(table, sockets, STDIN_FILENO, STDIN_FILENO, now);
    inherit(table, sockets, STDOUT_FILENO, STDERR_FILENO, now);
    inherit(table, sockets, STDERR_FILENO, STDERR_FILENO, now);
    inherit(table, sockets, AT_FDCWD, AT_FDCWD, now);
    return table;
}
