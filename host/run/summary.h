/* The account, at the end of a recording, of what is missing from the results and how to get it. */
#ifndef PERFHOST_RUN_SUMMARY_H
#define PERFHOST_RUN_SUMMARY_H

#include "run/dispatch.h"

/* One line for each matter, or NULL when there is none. The caller frees it. */
char *summarize_gaps(struct session *session, const struct tally *tally, uint64_t late_records);
/* Why the results are empty, or NULL when they need not be. */
const char *explain_no_samples(const struct tally *tally);

#endif
