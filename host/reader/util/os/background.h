/* Threads that do work early which would otherwise be done on demand. */
#ifndef PERFHOST_UTIL_OS_BACKGROUND_H
#define PERFHOST_UTIL_OS_BACKGROUND_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

struct background;

/* Threads start with the first jobs: at most one for each CPU besides the caller's. 0 means all usable CPUs. */
struct background *background_new(unsigned cpus);
/* Drops the jobs that wait, and waits for those that run. */
void background_free(struct background *background);
/* How many CPUs there are besides the caller's. */
size_t background_spare_cpus(const struct background *background);

/* False if no thread can take the job. */
bool background_add(struct background *background, void (*run)(void *argument), void *argument);
/* Drops the waiting jobs that have this argument, and returns their number. */
size_t background_withdraw(struct background *background, const void *argument);
/* Runs the waiting jobs on this thread, which must hold no lock that a job takes. */
void background_drain(struct background *background);
/* The same, and then waits for those that other threads run. */
void background_finish(struct background *background);
/* Calls `run` with each index below `count`, on this thread and on any that are free, and returns when all are done.
 * This thread takes the index 0. */
void background_share(struct background *background, size_t count, void (*run)(void *argument, size_t index),
                      void *argument);

/* Returns when a value has reached `least`, and helps with shared work meanwhile. The thread that raises the value then
 * announces that, or shares out more work. */
void background_await(struct background *background, const atomic_size_t *value, size_t least);
void background_announce(struct background *background);

/* Zero is "not begun". */
struct background_once {
    atomic_size_t state;
};

/* Calls `run` unless that has been begun, and awaits its end. */
void background_once(struct background *background, struct background_once *once, void (*run)(void *argument),
                     void *argument);

#endif
