/* Starting threads. */
#ifndef PERFHOST_UTIL_OS_THREAD_H
#define PERFHOST_UTIL_OS_THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* A stack counts in full against `ulimit -d`, so a thread that runs only the host's own code gets a small one. */
enum { HELPER_STACK_SIZE = 512 << 10 };

/* The thread takes no signal but for its own faults. False when it cannot be started. */
bool thread_start(pthread_t *thread, size_t stack_size, void *(*function)(void *), void *argument);
/* The same, but it leaves only interrupts and the like to the main thread, and has a large stack. */
bool thread_start_for_plugins(pthread_t *thread, void *(*function)(void *), void *argument);

#endif
