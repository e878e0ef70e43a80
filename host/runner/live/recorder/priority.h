/* Frequent events come fastest when every CPU is busy. With only a fair share of a CPU, perf and its readers would fall
 * behind just then. */
#ifndef PERFHOST_LIVE_RECORDER_PRIORITY_H
#define PERFHOST_LIVE_RECORDER_PRIORITY_H

#include <stdbool.h>
#include <sys/types.h>

/* For a thread, or with 0 the calling one; what it starts later inherits the priority. False, with nothing changed,
 * when the user may not raise it or has chosen one with `nice`. */
bool raise_priority(pid_t thread);
void restore_priority(void);

#endif
