/* Keeping the reader's memory flat in a recording without an end. All of this is for a suspended reader. */
#ifndef PERFHOST_DELIVERY_FORGETTING_H
#define PERFHOST_DELIVERY_FORGETTING_H

#include "delivery/reader.h"

/* False with a decoder of traces or a stage of the filter, which hold on to what they have seen. */
bool reader_can_forget(ph_recording_reader *reader);
/* How much it holds that it might forget, in units of about a hundred bytes. It takes no time. */
size_t reader_weight(const ph_recording_reader *reader);
/* Right after reader_restart_gaps: forgets what has ended, and gives its ids out again. Each key of `kept` keeps its
 * meaning as an id of every kind, and so do the ids in the suspended record, which are added there. */
void reader_forget(ph_recording_reader *reader, struct number_map *kept);

/* Looks whether running processes have renamed their JIT code. It is also for a reader that has ended. */
void reader_refresh_names(ph_recording_reader *reader);

#endif
