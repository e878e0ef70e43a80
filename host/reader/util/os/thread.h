/* Starting threads. */
#ifndef PERFHOST_UTIL_OS_THREAD_H
#define PERFHOST_UTIL_OS_THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* A stack counts in full against `ulimit -d`, so a thread that runs only the host's own code gets a small one. */
enum { HELPER_STACK_SIZE = 512 << 10, PLUGIN_STACK_SIZE = 8 << 20 };

/* The thread leaves interrupts and the like to the main thread. False when it cannot be started. */
bool thread_start(pthread_t *thread, size_t stack_size, void *(*function)(void *), void *argument);

#endif
