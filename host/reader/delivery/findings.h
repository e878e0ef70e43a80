/* Finding what is missing from the results of a recording. */
#ifndef PERFHOST_DELIVERY_FINDINGS_H
#define PERFHOST_DELIVERY_FINDINGS_H

#include "delivery/reader.h"

/* Fills the empty `gaps` with what the records lack, and the names and stacks that were asked for. `circumstances` are
 * those that only the caller knows. */
void reader_find_gaps(ph_recording_reader *reader, uint32_t circumstances, struct gaps *gaps);
/* The same with the losses alone, which takes no time. */
void reader_find_losses(ph_recording_reader *reader, struct gaps *gaps);
/* After reader_find_gaps. From now on, both tell only of what comes later, so that the parts add up. */
void reader_restart_gaps(ph_recording_reader *reader);

#endif
