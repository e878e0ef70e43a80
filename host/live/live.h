/* A live run: `perf record` as a child, writing its recording to a pipe. */
#ifndef PERFHOST_LIVE_LIVE_H
#define PERFHOST_LIVE_LIVE_H

#include "run/run.h"

/* Records the settings' command with what the configured plugins asked for, and reads the recording as run_read does.
 * Meanwhile an interrupt ends the recording and not this process. */
void live_read(struct run *run, struct binary_cache *binary_cache);

#endif
