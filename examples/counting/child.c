#include "child.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOT_RUN = 127, POLL_NANOSECONDS = 50 * 1000 * 1000 };

static sigset_t held_signals(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    sigaddset(&set, SIGCHLD);
    return set;
}

void hold_signals(sigset_t *before)
{
    const sigset_t set = held_signals();
    sigprocmask(SIG_BLOCK, &set, before);
}

bool release_signals(const sigset_t *before)
{
    const sigset_t set = held_signals();
    bool came = false;
    for (int number; (number = sigtimedwait(&set, NULL, &(struct timespec){0})) > 0;)
        came |= number != SIGCHLD;
    sigprocmask(SIG_SETMASK, before, NULL);
    return came;
}

/* Waits a moment for SIGINT or SIGTERM. */
static bool interrupted(siginfo_t *information)
{
    const sigset_t set = held_signals();
    const int number = sigtimedwait(&set, information, &(struct timespec){.tv_nsec = POLL_NANOSECONDS});
    return number == SIGINT || number == SIGTERM;
}

static _Noreturn void become(int channel, const char *const *command, const sigset_t *mask)
{
    char go;
    if (read(channel, &go, 1) == 1) {
        signal(SIGPIPE, SIG_DFL);
        sigprocmask(SIG_SETMASK, mask, NULL);
        execvp(command[0], (char *const *)command);
        const int cause = errno;
        send(channel, &cause, sizeof cause, MSG_NOSIGNAL);
    }
    _exit(NOT_RUN);
}

int child_prepare(struct child *child, const char *const *command, const sigset_t *mask)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    /* Were it ignored, the child's exit status would be thrown away. */
    signal(SIGCHLD, SIG_DFL);
    const pid_t pid = fork();
    const int cause = errno;
    if (pid == 0) {
        close(ends[0]);
        become(ends[1], command, mask);
    }
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return cause;
    }
    *child = (struct child){.pid = pid, .channel = ends[0]};
    return 0;
}

int child_start(struct child *child)
{
    int cause = 0;
    if (send(child->channel, "", 1, MSG_NOSIGNAL) < 0 || read(child->channel, &cause, sizeof cause) < 0)
        return errno;
    return cause;
}

bool child_wait(struct child *child)
{
    bool signalled = false;
    close(child->channel);
    while (waitpid(child->pid, &child->status, WNOHANG) == 0) {
        siginfo_t information;
        if (!interrupted(&information))
            continue;
        signalled = true;
        /* What comes from a terminal has reached the child too. */
        if (information.si_code != SI_KERNEL)
            kill(child->pid, information.si_signo);
    }
    child->pid = 0;
    return signalled;
}

void child_abandon(struct child *child)
{
    if (child->pid)
        child_wait(child);
}

static bool has_ended(int32_t id)
{
    /* Unlike kill, this sees the end of a process that its parent has not yet waited for. */
    struct pollfd process = {.fd = (int)syscall(SYS_pidfd_open, id, 0), .events = POLLIN};
    if (process.fd < 0)
        return kill(id, 0) != 0 && errno == ESRCH;
    const bool ended = poll(&process, 1, 0) > 0;
    close(process.fd);
    return ended;
}

void wait_for_others(const int32_t *ids, size_t count)
{
    siginfo_t information;
    for (size_t ended = 0; (count == 0 || ended < count) && !interrupted(&information);)
        while (ended < count && has_ended(ids[ended]))
            ended++;
}
