/* A system-wide trace of system calls would feed on itself: each sample is written, passed on and read by more calls.
 */
#ifndef PERFHOST_LIVE_PLANNER_OWN_CALLS_H
#define PERFHOST_LIVE_PLANNER_OWN_CALLS_H

#include "util/words.h"

/* Adds the arguments that keep perf and the processes of perfhost out of the tracepoints of the last -e. */
void exclude_own_calls(word_list *arguments);

#endif
