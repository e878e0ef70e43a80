/* Adding a recording's samples to a tally, for PH_PLUGIN_SAMPLE_PROFILE. */
#ifndef PERFHOST_TOOLKIT_PROFILE_SAMPLING_H
#define PERFHOST_TOOLKIT_PROFILE_SAMPLING_H

#include "toolkit/profile/wall.h"

struct sampling {
    struct toolkit *toolkit;
    struct stack_tally *tally;
    /* NULL unless the weight is wall time. */
    struct wall *wall;
    /* By event: its source plus one, 0 until it is known, or NO_ID for an event that is not for the profile. */
    id_array source_of_event;
};

uint32_t sampling_find_source(struct sampling *sampling, ph_event_id id);

static inline void sampling_add(struct sampling *sampling, const ph_sample *sample, bool kept)
{
    if ((UNLIKELY(sampling->wall) && wall_sample(sampling->wall, sample, kept)) || !kept)
        return;
    uint32_t *source = ARRAY_REACH(&sampling->source_of_event, sample->event);
    if (UNLIKELY(!*source))
        *source = sampling_find_source(sampling, sample->event);
    if (*source != NO_ID)
        tally_current_sample(sampling->tally, *source - 1, sample->period);
}

#endif
