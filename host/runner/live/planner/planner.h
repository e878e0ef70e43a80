/* The steps by which record_options_choose comes to perf's arguments, in their order, and what they share. */
#ifndef PERFHOST_LIVE_PLANNER_PLANNER_H
#define PERFHOST_LIVE_PLANNER_PLANNER_H

#include "live/planner/event_plan.h"
#include "live/planner/events.h"
#include "live/planner/record_arguments.h"
#include "live/planner/record_options.h"

#define STACK_FIELDS (PH_FIELD_CALLCHAIN | PH_FIELD_STACK_USER)

enum { WANTED_BUFFER_SIZE = 16 << 20 };

struct planner {
    struct record_options *options;
    const struct settings *settings;
    struct instance *const *instances;
    size_t count;
    /* The plugins' arguments, then the user's. They come last, and so prevail. */
    word_list given;
    /* Those that perf attaches to, or 1. */
    uint64_t threads;
    /* The lists among those arguments come first, in their order. */
    struct event_plan plan;
    size_t given_lists;
    uint64_t fields;
    /* The --call-graph that perfhost adds, or NULL. */
    char *call_graph;
    /* Whether perfhost, not the given arguments, asks for copies of the stack. */
    bool copies_stacks;
    /* Whether it chose the smaller copy, for the sake of a frequent event. */
    bool copies_less;
};

/* Fills `fields`, `given` and `plan`. */
MUST_USE struct error *planner_collect(struct planner *planner);
MUST_USE struct error *planner_add_target(struct planner *planner);
/* How often each event is sampled, and with how much of its stack. */
MUST_USE struct error *planner_add_sampling(struct planner *planner);
void planner_add_requested_events(struct planner *planner);
/* Adds `given`, with each of its lists of events as the plan has it. */
void planner_add_given(struct planner *planner);
MUST_USE struct error *planner_check_descriptors(const struct planner *planner);

static inline uint64_t fields_of(const struct instance *instance)
{
    return instance->requests.needs | instance->requests.wants;
}

static inline bool arguments_choose_stacks(const struct planner *planner)
{
    return record_arguments_have(&planner->given, "g") || words_have(&planner->given, "--call-graph");
}

static inline bool any_event(const struct planner *planner, bool (*test)(const struct planned_event *))
{
    for (size_t at = 0; at < planner->plan.events.count; at++)
        if (test(&planner->plan.events.items[at]))
            return true;
    return false;
}

static inline bool is_traced(const struct planned_event *event)
{
    return event_is_traced(event->spelling);
}

static inline bool is_chosen(const struct planned_event *event)
{
    return event->origin != FROM_PLUGIN;
}

/* Whether it is sampled by its hits, so that nothing bounds the samples of a second. */
static inline bool is_unpaced(const struct planned_event *event)
{
    AUTO_FREE char *period = event_term(event->spelling, "period");
    return is_traced(event) || (period && event_is_occurrence(event->spelling));
}

static inline bool is_unpaced_with_stack(const struct planned_event *event)
{
    return event->wants_stack && is_unpaced(event);
}

/* Such a trace has a clock and a rate of its own, and its decoder makes the stacks. */
static inline bool is_processor_trace(const struct planned_event *event)
{
    const char *name = event->spelling;
    return starts_with(name, "intel_pt/") || starts_with(name, "intel_bts/") || starts_with(name, "cs_etm/") ||
           starts_with(name, "arm_spe");
}

#endif
