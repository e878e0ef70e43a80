/* From the host's stacks to a profile's: each distinct frame is looked up once. */
#ifndef PERFHOST_TOOLKIT_PROFILE_NAMING_H
#define PERFHOST_TOOLKIT_PROFILE_NAMING_H

#include "session/session.h"
#include "toolkit/profile/profile.h"

/* The places of a frame and of the functions inlined there. */
struct expansion {
    /* The only place, or else where they start in `inlined_places`. */
    uint32_t first;
    /* 0 until it is looked up. */
    uint16_t count;
    /* Its caller may stand for another frame. */
    bool is_entry_stub;
};

/* Set the first three, and leave the rest zero. */
struct naming {
    struct session *session;
    struct profile *profile;
    /* Tell addresses apart, with their files and lines. Otherwise a place is a function. */
    bool lines;
    /* By the host's id. Those that are ids are the profile's plus one, or 0. */
    ARRAY(bool) is_expected;
    ARRAY(struct expansion) of_frame;
    id_array place_of_symbol;
    id_array stack_of_stack;
    id_array inlined_places;
    /* Plus one. */
    id_array build_id_of_module;
    struct number_map string_by_address;
    id_array scratch;
};

/* Looking frames up in the order of their addresses takes far fewer reads of memory. So tell of all stacks first. */
void naming_expect(struct naming *naming, ph_stack_id stack);
void name_expected_frames(struct naming *naming);

/* The profile's id for one of the host's stacks. One that was cut short has "[truncated]" at its root. */
uint32_t name_stack(struct naming *naming, ph_stack_id stack);
/* The same, with a leaf that tells of a wait for a CPU. */
uint32_t name_preempted_stack(struct naming *naming, ph_stack_id stack);
void naming_free(struct naming *naming);

#endif
