/* A run with --interval. An interval is one life of each plugin, while the reader and the spans go on. */
#ifndef PERFHOST_RUN_INTERVALS_H
#define PERFHOST_RUN_INTERVALS_H

#include "run/run.h"

/* Once the recording is open, and before the plugins begin. It sets the run's `intervals`. */
MUST_USE struct error *intervals_start(struct run *run);
/* Before each record is delivered: ends the intervals that are over by its time. */
void intervals_see_record(struct run *run, const ph_record *record);
/* After the last record: makes the present interval the last. */
void intervals_stop(struct run *run);
/* After the last result: the run's gaps become those of all the intervals, and notes are printed as usual. */
void intervals_sum_up(struct run *run);
/* `intervals` may be NULL. */
void intervals_free(struct intervals *intervals);

#endif
