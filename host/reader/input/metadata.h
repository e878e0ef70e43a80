/* The records through which a pipe gives what a file has in its header. */
#ifndef PERFHOST_INPUT_METADATA_H
#define PERFHOST_INPUT_METADATA_H

#include "input/recording.h"

/* Reads an ATTR record. `*ids` gets the event's kernel ids. False when the record is too short. */
bool metadata_read_attr(const record_header *record, bool swapped, struct attr *attr, struct cursor *ids);

/* Applies one of perf's own records to the recording, and ignores a kind that says nothing about it.
 * `payload` is what follows a TRACING_DATA record. */
MUST_USE struct error *metadata_apply(struct recording *recording, const record_header *record, struct bytes payload);

#endif
