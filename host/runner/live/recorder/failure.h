/* Why `perf record` refused to record, and what to do about it. */
#ifndef PERFHOST_LIVE_RECORDER_FAILURE_H
#define PERFHOST_LIVE_RECORDER_FAILURE_H

/* The cause and the cure for what perf said as it failed; NULL when it is none that is known. */
const char *explain_record_failure(const char *said);

#endif
