/* Recording a command several times, or in turn with a base command, and merging the recordings. */
#ifndef PERFHOST_LIVE_SERIES_H
#define PERFHOST_LIVE_SERIES_H

#include "run/run.h"
#include "system/messages.h"

/* Merges the runs into the configured run `total`, as fleet_merge does with files. The series stops at a run that fails
 * or is interrupted. If `*shortfall` is then set, the caller reports it after the results. */
enum exit_code series_merge(struct run *total, struct binary_cache *binary_cache, struct error **shortfall);

#endif
