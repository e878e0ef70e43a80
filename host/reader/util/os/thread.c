#include "util/os/thread.h"

#include <signal.h>

#include "util/memory.h"

bool thread_start(pthread_t *thread, size_t stack_size, void *(*function)(void *), void *argument)
{
    static const int left_to_main[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD};
    sigset_t blocked;
    sigset_t before;
    sigemptyset(&blocked);
    for (size_t at = 0; at < LENGTH_OF(left_to_main); at++)
        sigaddset(&blocked, left_to_main[at]);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    const bool started = pthread_create(thread, &attributes, function, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}
