/* A profile that is complete, as its writers and readers see it. */
#ifndef PERFHOST_TOOLKIT_PROFILE_VIEW_H
#define PERFHOST_TOOLKIT_PROFILE_VIEW_H

#include "toolkit/profile/events.h"

struct profile_view {
    ph_host *host;
    struct profile *profile;
    /* The first is the main one. */
    event_list events;
    /* Never WEIGHT_AUTO. */
    enum weight weight;
};

static inline uint64_t view_weight(const struct profile_view *view, const struct cost *cost)
{
    return view->weight == WEIGHT_SAMPLES ? cost->samples : cost->period;
}

static inline bool is_of_main_event(const struct profile_view *view, const struct cost *cost)
{
    return profile_labels(view->profile, cost->labels)->event == view->events.items[0].name;
}

/* The PH_UNIT_ of its weights. */
static inline uint32_t view_unit(const struct profile_view *view, const struct event_total *event)
{
    return view->weight == WEIGHT_SAMPLES ? PH_UNIT_NONE : unit_of_periods(event->flags);
}

/* What the base's weights are multiplied by, so that both sides stand for as many recordings. */
static inline double base_scale(const struct profile *profile)
{
    return profile->base_recordings ? (double)profile->recordings / (double)profile->base_recordings : 1;
}

#endif
