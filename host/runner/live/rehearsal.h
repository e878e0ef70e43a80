/* Finding, before the command starts, the wrong usage that shows only once perf has named its events. */
#ifndef PERFHOST_LIVE_REHEARSAL_H
#define PERFHOST_LIVE_REHEARSAL_H

#include "live/planner/record_options.h"
#include "run/run.h"

/* If an option speaks of the recording's events, CPUs or times, this records `true`, and has new filters and plugins
 * begin on that. False when they refuse: the run then has the error, or its plugins have failed. */
bool rehearse(struct run *run, struct binary_cache *binary_cache, const char *perf, struct record_options *options);

#endif
