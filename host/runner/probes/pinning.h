/* Keeps a task's probes in place when a relative exits.
 *
 * To switch faster between a parent and a child, the kernel swaps their sets of inherited events, while each event goes
 * on naming its first task. When the child exits, the kernel takes the probes out of the parent. */
#ifndef PERFHOST_PROBES_PINNING_H
#define PERFHOST_PROBES_PINNING_H

#include "util/memory.h"

/* Descriptors of events. Zero is none. */
typedef ARRAY(int) pins;

/* For a list of processes or threads, or with NULL for the processes that this thread starts. It covers their
 * offspring too. False with errno set; that is EINVAL before Linux 6.12. */
bool pin_tasks(pins *held, const char *tasks);
/* Puts the probes of a tracepoint into every process that maps their files. False with errno set. */
bool pin_everywhere(pins *held, uint64_t tracepoint);
void pins_free(pins *held);

#endif
