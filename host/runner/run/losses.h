/* The samples that a recording should have and lacks, since they were lost or the kernel throttled sampling. */
#ifndef PERFHOST_RUN_LOSSES_H
#define PERFHOST_RUN_LOSSES_H

#include <perfhost/plugin.h>

#include "run/gaps.h"
#include "util/number_map.h"

/* The kernel's pauses in sampling. Zero is none. */
struct throttling {
    uint64_t pauses;
    /* An estimate. */
    double missed_samples;
    /* By stream id: when its current pause began, on a clock of microseconds that wraps. */
    struct number_map began;
};

void throttling_add(struct throttling *throttling, const ph_throttle_record *record, const ph_event *event);

/* Adds the losses of the recording called `label`. */
void losses_add_gaps(struct gaps *gaps, const char *label, const ph_recording *recording,
                     const struct throttling *throttling);
/* How many samples the losses in an account come to. */
uint64_t losses_count(const struct gaps *gaps);

#endif
