/* Finding, at the end of a recording, what is missing from the results and how to get it. */
#ifndef PERFHOST_RUN_SUMMARY_H
#define PERFHOST_RUN_SUMMARY_H

#include "delivery/reader.h"
#include "run/gaps.h"

/* Adds the gaps that the records, the names and the stacks show. */
void summarize_recording(struct session *session, const struct reader_counts *counts, uint64_t late_records,
                         struct gaps *gaps);
/* Adds the gaps in the recording's account: those that were printed when they were found go to `printed`. */
void summarize_account(const struct recording *recording, struct gaps *unprinted, struct gaps *printed);
/* Why the results are empty, or NULL when they need not be. */
const char *explain_no_samples(const struct reader_counts *counts);

#endif
