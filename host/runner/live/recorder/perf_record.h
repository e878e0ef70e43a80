/* One `perf record`, with the supervisor above it and the relay behind it. */
#ifndef PERFHOST_LIVE_RECORDER_PERF_RECORD_H
#define PERFHOST_LIVE_RECORDER_PERF_RECORD_H

#include "live/recorder/relay.h"

/* Set the first seven, which are borrowed. `command` may be empty, `duration` 0, and `copy`, which is for --keep, NULL.
 */
struct perf_record {
    const char *perf;
    const word_list *options;
    const char *const *command;
    bool without_input;
    uint64_t duration;
    /* Whether perf, the relay and the calling thread get a higher priority while it records. */
    bool is_urgent;
    struct output *copy;
    /* As the relay's. */
    bool tells_time;

    bool has_raised_priority;
    struct supervisor supervisor;
    /* The recording comes from its `to_reader`. */
    struct relay relay;
};

MUST_USE struct error *perf_record_start(struct perf_record *record);
/* For when the reader is done. It stops a perf that is still recording, and waits until all is over. A copy that is
 * wanted is then in place, or has a `failure`. */
struct program_end perf_record_finish(struct perf_record *record, bool wants_copy);
/* Why perf gave no recording. `status` is its wait status. */
MUST_USE struct error *perf_record_diagnose(const struct perf_record *record, int status);

#endif
