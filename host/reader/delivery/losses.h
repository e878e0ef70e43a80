/* The samples that a recording lacks, since they were lost or the kernel paused sampling. */
#ifndef PERFHOST_DELIVERY_LOSSES_H
#define PERFHOST_DELIVERY_LOSSES_H

#include "session/session.h"

/* Zero is none. What is `wanted` may have passed the filters on times and CPUs. */
struct losses {
    uint64_t wanted_records;
    /* By event id: when its buffer last reported a loss. */
    struct latest_values report_times;

    uint64_t wanted_pauses;
    /* An estimate. */
    double missed_in_pauses;
    /* By stream id: when its current pause began, on a clock of microseconds that wraps. */
    struct number_map pause_began;
};

/* It also adds to the totals in the recording's view. */
void losses_add_lost(struct losses *losses, struct session *session, const ph_lost_record *record);
void losses_add_throttle(struct losses *losses, struct session *session, const ph_throttle_record *record);
/* The most lost samples that the filters might have kept. */
uint64_t losses_wanted_samples(const struct losses *losses, const ph_recording *recording);
void losses_forget_ended_pauses(struct losses *losses);
void losses_free(struct losses *losses);

#endif
