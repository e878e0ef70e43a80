/* A plugin's profile, from its first sample to its output. */
#ifndef PERFHOST_TOOLKIT_PROFILE_PROFILES_PRIVATE_H
#define PERFHOST_TOOLKIT_PROFILE_PROFILES_PRIVATE_H

#include "formats/formats.h"
#include "toolkit/profile/profiles.h"
#include "toolkit/profile/sampling.h"
#include "toolkit/profile/view.h"

struct profiles {
    struct stack_tally tally;
    struct sampling sampling;
    /* The tally has a recording's sums, which are not yet in the profile. */
    bool is_reading;
    /* The source of each measure. */
    id_array measures;
    struct profile profile;

    /* What the options ask for. */
    enum weight weight;
    bool unmarked;
    bool without_preempted;
    /* NULL for all. */
    const char *only_measure;
    /* A PH_PROFILE_FORMAT_ value, or 0. */
    uint32_t format;
    struct graph_style graph_style;

    /* Nothing more can be added, and the view has its events. */
    bool is_complete;
    bool is_sorted;
    bool has_noted_events;
    bool is_written;
    struct profile_view view;

    /* For the services that read it back. The summary's size is 0 until it is asked for. */
    ph_profile_summary summary;
    id_array costs_of_main_event;
    ph_profile_stack stack;
    ph_profile_frame frame;
    ph_profile_tables tables;
    /* What code without a name is called. */
    struct strings module_labels;
};

/* Made on first use. */
struct profiles *profiles_of(struct toolkit *toolkit);
/* Completes the profile. Without --weight, `prefers_counts` weighs samples of one period by their number. */
struct profile_view *profiles_complete(struct toolkit *toolkit, bool prefers_counts);

#endif
