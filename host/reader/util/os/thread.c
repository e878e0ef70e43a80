#include "util/os/thread.h"

#include <signal.h>

#include "util/memory.h"

static bool start_blocking(const sigset_t *blocked, pthread_t *thread, size_t stack_size, void *(*function)(void *),
                           void *argument)
{
    sigset_t before;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    pthread_sigmask(SIG_SETMASK, blocked, &before);
    const bool started = pthread_create(thread, &attributes, function, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

bool thread_start(pthread_t *thread, size_t stack_size, void *(*function)(void *), void *argument)
{
    /* Blocked, these would kill the process without its handlers. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t at = 0; at < LENGTH_OF(faults); at++)
        sigdelset(&blocked, faults[at]);
    return start_blocking(&blocked, thread, stack_size, function, argument);
}

bool thread_start_for_plugins(pthread_t *thread, void *(*function)(void *), void *argument)
{
    enum { PLUGIN_STACK_SIZE = 8 << 20 };
    static const int left_to_main[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD};
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (size_t at = 0; at < LENGTH_OF(left_to_main); at++)
        sigaddset(&blocked, left_to_main[at]);
    return start_blocking(&blocked, thread, PLUGIN_STACK_SIZE, function, argument);
}
