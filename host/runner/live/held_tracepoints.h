/* The last close of a tracepoint waits for every CPU, one tracepoint after another, and perf's output ends only after
 * that. So perfhost holds them open too, and leaves the last close to a process that nobody waits for. */
#ifndef PERFHOST_LIVE_HELD_TRACEPOINTS_H
#define PERFHOST_LIVE_HELD_TRACEPOINTS_H

#include "input/recording.h"

/* Zero is empty. */
typedef ARRAY(int) held_tracepoints;

/* Opens a disabled event for each system call of the recording, if there are many and none is held yet. */
void tracepoints_hold(held_tracepoints *held, const struct recording *recording);
void tracepoints_release(held_tracepoints *held);

#endif
