/* The work done for each sample: adding it to a sum kept under the host's ids. Names wait until the end. */
#ifndef PERFHOST_TOOLKIT_PROFILE_TALLY_H
#define PERFHOST_TOOLKIT_PROFILE_TALLY_H

#include "session/session.h"
#include "toolkit/profile/profile.h"

/* Steps that grow are doubled whenever there would be more than this. */
enum { MOST_GROWING_STEPS = 128 };

/* An event, wall time or a plugin's measure. */
struct weight_source {
    char *name;
    uint32_t flags;
    bool has_period;
    uint64_t first_period;
};

/* Who a weight is for. */
struct owner {
    uint32_t source;
    ph_thread_id thread;
    ph_comm_id comm;
    int32_t cpu;
    /* LABEL_OFF_CPU bits. */
    uint32_t flags;
};

struct latest_labels {
    struct labels labels;
    uint32_t id_plus_one;
};

/* The step that the latest time fell into. */
struct current_step {
    uint64_t start;
    uint64_t length;
    /* As in struct labels. */
    int32_t index;
    uint32_t rounds;
    int32_t doublings;
};

/* A sample in the session's queue. Until its stack is found, `stack` is its place there. */
struct queued_sample {
    uint32_t labels;
    uint32_t stack;
    uint64_t period;
};

/* Set the first four, and leave the rest zero. */
struct stack_tally {
    struct session *session;
    /* PH_PROFILE_BY_ bits. */
    uint32_t keys;
    /* In nanoseconds; 0 when times are not told apart. */
    uint64_t step;
    bool steps_grow;

    /* Of all samples, whatever the filters say. `first_time` is 0 until there is one. */
    uint64_t first_time;
    uint64_t last_time;
    /* With --interval, when the present one starts; otherwise 0. */
    uint64_t interval_start;
    struct current_step current;
    bool has_too_many_steps;
    ARRAY(struct weight_source) sources;
    /* Each is a struct labels, with a source and the host's id of a comm. */
    struct tuples labels;
    /* By thread, to spare most samples that table. */
    ARRAY(struct latest_labels) latest;
    struct costs costs;
    ARRAY(struct queued_sample) queued;
};

/* `flags` are label flags. */
uint32_t tally_add_source(struct stack_tally *tally, const char *name, uint32_t flags);
void tally_start_time(struct stack_tally *tally, uint64_t time);
/* Before any time is seen. Steps of a fixed length count from `origin`, so that those of all intervals line up. */
void tally_start_interval(struct stack_tally *tally, uint64_t origin, uint64_t start);

static inline void tally_see_time(struct stack_tally *tally, uint64_t time)
{
    if (UNLIKELY(!tally->first_time))
        tally_start_time(tally, time);
    tally->last_time = MAX(tally->last_time, time);
}

/* A sample, or a time off the CPU. In a tally, each counts as a sample, and the variance is their sum of squares. */
static inline struct cost one_cost(uint32_t labels, uint32_t stack, uint64_t period)
{
    return (struct cost){labels, stack, 1, period, squared((double)(int64_t)period)};
}

/* A time of 0 is unknown. */
uint32_t tally_labels(struct stack_tally *tally, struct owner owner, uint64_t time);
void tally_sample(struct stack_tally *tally, struct owner owner, uint64_t time, ph_stack_id stack, uint64_t period);
/* The same for the session's current sample, whose stack is found when that is cheapest. */
void tally_current_sample(struct stack_tally *tally, uint32_t source, uint64_t period);

/* Adds the time from `start` to `end` that lies inside --time, each part in its own step or range of steps. */
void tally_interval(struct stack_tally *tally, struct owner owner, ph_stack_id stack, uint64_t start, uint64_t end);

/* Moves all the sums into a profile, under their names. */
void tally_finish(struct stack_tally *tally, struct profile *profile);
void tally_free(struct stack_tally *tally);

#endif
