/* Warning that lost events make the figures of a plugin that pairs events doubtful. */
#ifndef PERFHOST_EXAMPLES_LOSSES_H
#define PERFHOST_EXAMPLES_LOSSES_H

#include <perfhost/plugin.h>

/* The kernel's count and perf's closing one may tell of the same events, so they are not added. */
static inline uint64_t events_lost(ph_host *host)
{
    const ph_recording *recording = host->recording(host);
    return recording->lost_records > recording->lost_samples ? recording->lost_records : recording->lost_samples;
}

static inline void note_losses(ph_host *host, uint64_t lost)
{
    if (lost)
        ph_note_as(host, PH_NOTE_INCOMPLETE,
                   "%" PRIu64
                   " events were lost, so these figures are doubtful: counts are too low, and some times are missing.\n"
                   "Record with a larger buffer, such as perf record -m 64M.",
                   lost);
}

#endif
