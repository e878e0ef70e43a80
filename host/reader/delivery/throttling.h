/* The kernel's pauses in sampling, and how many samples they cost. */
#ifndef PERFHOST_DELIVERY_THROTTLING_H
#define PERFHOST_DELIVERY_THROTTLING_H

#include <perfhost/abi.h>

#include "util/number_map.h"

/* Zero is none. */
struct throttling {
    uint64_t pauses;
    /* An estimate. */
    double missed_samples;
    /* By stream id: when its current pause began, on a clock of microseconds that wraps. */
    struct number_map began;
};

void throttling_add(struct throttling *throttling, const ph_throttle_record *record, const ph_event *event);

#endif
