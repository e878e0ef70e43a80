#include "system/janitor.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void wait_and_clean(int lifeline, void (*clean)(const void *argument), const void *argument)
{
    /* It must hold no pipe open that another process reads to its end. */
    dup2(lifeline, STDIN_FILENO);
    closefrom(STDIN_FILENO + 1);
    setsid();
    char byte;
    if (read(STDIN_FILENO, &byte, 1) >= 0)
        clean(argument);
    _exit(0);
}

bool janitor_start(struct janitor *janitor, void (*clean)(const void *argument), const void *argument)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const pid_t pid = fork();
    if (pid == 0)
        wait_and_clean(ends[0], clean, argument);
    const int cause = errno;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    close(ends[0]);
    if (pid > 0)
        *janitor = (struct janitor){pid, ends[1]};
    else
        close(ends[1]);
    errno = cause;
    return pid > 0;
}

void janitor_finish(struct janitor *janitor)
{
    if (!janitor->pid)
        return;
    /* Unlike closing it, this is noticed while a forked process still has the socket. */
    shutdown(janitor->lifeline, SHUT_WR);
    close(janitor->lifeline);
    TEMP_FAILURE_RETRY(waitpid(janitor->pid, NULL, 0));
    *janitor = (struct janitor){0};
}
