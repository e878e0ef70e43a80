/* Comparing the events that perf records with those that a live run asked for. */
#ifndef PERFHOST_LIVE_RECORDED_EVENTS_H
#define PERFHOST_LIVE_RECORDED_EVENTS_H

#include "input/recording.h"
#include "live/planner/record_options.h"

/* Sets PH_EVENT_REQUESTED, and refuses a recording that lacks an event: a newer perf drops one that it cannot open.
 * It is the `opened` of a live run's read_options. */
MUST_USE struct error *check_recorded_events(void *record_options, struct session *session);

#endif
