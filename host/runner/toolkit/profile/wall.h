/* Wall time: a thread's time on the CPU, from a clock's samples, and its time off it, from switch records or from the
 * samples of `perf record --off-cpu`. The time off the CPU is a span, whose stack is that of the sample that the kernel
 * took as it switched the thread out. */
#ifndef PERFHOST_TOOLKIT_PROFILE_WALL_H
#define PERFHOST_TOOLKIT_PROFILE_WALL_H

#include "toolkit/profile/tally.h"
#include "toolkit/toolkit.h"

struct wall;

/* In `configure`. It asks a live run for the events and records that wall time needs. */
struct wall *wall_new(struct toolkit *toolkit, struct stack_tally *tally);
void wall_free(struct wall *wall);
/* Fails on a recording that cannot give wall time. */
MUST_USE struct error *wall_begin(struct wall *wall);
/* False for a sample of an event that has no part in wall time. */
bool wall_sample(struct wall *wall, const ph_sample *sample, bool kept);
void wall_record(struct wall *wall, const ph_record *record);
/* Charges the threads that were still off the CPU when the recording ended. */
void wall_finish(struct wall *wall);

#endif
