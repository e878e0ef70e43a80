#include "live/recorder/forked_process.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "util/os/files.h"

static void close_pair(const int pair[2])
{
    const int cause = errno;
    close(pair[0]);
    close(pair[1]);
    errno = cause;
}

bool fork_with_channels(struct forked_process *child)
{
    int sockets[2], ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return false;
    if (pipe2(ends, O_CLOEXEC) != 0) {
        close_pair(sockets);
        return false;
    }
    /* perf loses samples while it waits to write. */
    widen_pipe(ends[0]);

    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &child->mask);
    child->pid = fork();
    const int parents[] = {sockets[0], ends[0]}, childs[] = {sockets[1], ends[1]};
    if (child->pid <= 0)
        close_pair(parents);
    if (child->pid != 0) {
        close_pair(childs);
        pthread_sigmask(SIG_SETMASK, &child->mask, NULL);
    }
    child->socket = sockets[child->pid == 0];
    child->pipe = ends[child->pid == 0];
    return child->pid >= 0;
}
