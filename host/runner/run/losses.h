/* The samples that a recording should have and lacks, since they were lost or the kernel throttled sampling. */
#ifndef PERFHOST_RUN_LOSSES_H
#define PERFHOST_RUN_LOSSES_H

#include "delivery/throttling.h"
#include "run/gaps.h"

/* Adds the losses of the recording called `label`. */
void losses_add_gaps(struct gaps *gaps, const char *label, const ph_recording *recording,
                     const struct throttling *throttling);
/* How many samples the losses in an account come to. */
uint64_t losses_count(const struct gaps *gaps);

#endif
