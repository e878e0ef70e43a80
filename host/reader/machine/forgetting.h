/* Forgetting the threads that have ended, with their names and their mappings. */
#ifndef PERFHOST_MACHINE_FORGETTING_H
#define PERFHOST_MACHINE_FORGETTING_H

#include "machine/machine.h"

/* A thread can still be sampled or named just after its exit, so this many of the latest stay. */
enum { RECENT_THREAD_EXITS = 2 * RECENT_EXITS };

/* The threads and comms whose ids are keys of `kept` stay too. */
void machine_forget_threads(struct machine *machine, const struct number_map *kept);
/* Marks the modules that the remaining processes and the kernel have. */
void machine_mark_modules(const struct machine *machine, bool *marks);

#endif
