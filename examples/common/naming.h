/* From the host's stacks to a profile's: each distinct frame is looked up once. */
#ifndef PERFHOST_EXAMPLES_NAMING_H
#define PERFHOST_EXAMPLES_NAMING_H

#include "profile.h"

/* The option that sets `mark_cut`. */
#define MARK_TRUNCATED_OPTION                                                                 \
    PH_FLAG("mark-truncated", "Put [truncated] at the root of each stack that was cut short", \
            .flags = PH_OPTION_SHAPES_STATE)

struct naming {
    /* Tell addresses apart, with their files and lines. Otherwise a place is a function. */
    bool lines;
    /* Put "[truncated]" at the root of a stack that was cut short. */
    bool mark_cut;
    /* By the host's id: the profile's id plus one, or 0. */
    id_table place_of_frame;
    id_table stack_of_stack;
    id_table scratch;
};

/* The profile's id for one of the host's stacks. */
uint32_t name_stack(ph_host *host, struct naming *naming, struct profile *profile, ph_stack_id stack);

#endif
