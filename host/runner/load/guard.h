/* Naming the culprit when foreign code crashes. */
#ifndef PERFHOST_LOAD_GUARD_H
#define PERFHOST_LOAD_GUARD_H

#include <stdint.h>

/* What this thread is running. A signal handler reads it, so it cannot be passed around. */
struct guard {
    /* NULL in the host's own code. */
    const char *volatile plugin;
    const char *volatile callback;
    /* The recording being read, or NULL, and where the offset of its current record is kept. */
    const char *volatile recording;
    const uint64_t *volatile offset;
};

extern _Thread_local struct guard guard;

static inline void guard_enter(const char *plugin, const char *callback)
{
    guard.plugin = plugin;
    guard.callback = callback;
}

static inline void guard_leave(void)
{
    guard.plugin = 0;
}

/* From now on a crash is reported and exits with 1, and no signal leaves a temporary file behind. */
void guard_install(void);

/* Gives the calling thread a stack on which an overflow of its own can be reported. Pass the result to the other. */
void *guard_start_thread(void);
void guard_end_thread(void *stack);

#endif
