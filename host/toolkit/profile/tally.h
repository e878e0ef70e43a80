/* The work done for each sample: adding it to a sum kept under the host's ids. Names wait until the end. */
#ifndef PERFHOST_TOOLKIT_PROFILE_TALLY_H
#define PERFHOST_TOOLKIT_PROFILE_TALLY_H

#include "session/session.h"
#include "toolkit/profile/profile.h"

enum {
    RECENT_PER_STACK = 2,
    /* Steps that grow are doubled whenever there would be more than this. */
    MOST_GROWING_STEPS = 128,
};

/* An event, wall time or a plugin's measure. */
struct source {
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
    int32_t index;
    int32_t doublings;
};

/* Set the first four, and leave the rest zero. */
struct stack_tally {
    struct session *session;
    /* PH_PROFILE_ bits. */
    uint32_t details;
    /* In nanoseconds; 0 when times are not told apart. */
    uint64_t step;
    bool steps_grow;

    /* Of all samples, whatever the filters say. `first_time` is 0 until there is one. */
    uint64_t first_time;
    uint64_t last_time;
    struct current_step current;
    bool has_too_many_steps;
    ARRAY(struct source) sources;
    /* Each is a struct labels, with a source and the host's id of a comm. */
    struct tuples labels;
    /* By thread, to spare most samples that table. */
    ARRAY(struct latest_labels) latest;
    /* By stack, RECENT_PER_STACK each: the sums that samples go to. One that makes way is added to `costs`. */
    ARRAY(struct cost) recent;
    struct costs costs;
};

/* `flags` are label flags. */
uint32_t tally_add_source(struct stack_tally *tally, const char *name, uint32_t flags);
void tally_start_time(struct stack_tally *tally, uint64_t time);
void tally_enter_step(struct stack_tally *tally, uint64_t time);

static inline void tally_see_time(struct stack_tally *tally, uint64_t time)
{
    if (UNLIKELY(!tally->first_time))
        tally_start_time(tally, time);
    tally->last_time = MAX(tally->last_time, time);
}

/* A time of 0 is unknown. */
static inline uint32_t tally_labels(struct stack_tally *tally, struct owner owner, uint64_t time)
{
    const bool has_step = tally->step && time;
    if (has_step && time - tally->current.start >= tally->current.length)
        tally_enter_step(tally, time);
    const ph_thread *thread =
        tally->details & PH_PROFILE_THREADS ? &tally->session->machine->threads.items[owner.thread]->view : NULL;
    const struct labels labels = {owner.source,
                                  owner.comm,
                                  thread ? thread->pid : -1,
                                  thread ? thread->tid : -1,
                                  owner.flags,
                                  tally->details & PH_PROFILE_CPUS ? owner.cpu : -1,
                                  has_step ? tally->current.index : -1,
                                  has_step ? tally->current.doublings : -1};
    struct latest_labels *latest = ARRAY_REACH(&tally->latest, owner.thread);
    const struct labels *known = &latest->labels;
    if (!latest->id_plus_one || known->event != labels.event || known->comm != labels.comm ||
        known->pid != labels.pid || known->flags != labels.flags || known->cpu != labels.cpu ||
        known->step != labels.step || known->doublings != labels.doublings) {
        latest->labels = labels;
        latest->id_plus_one = tuples_intern(&tally->labels, known, sizeof *known) + 1;
    }
    return latest->id_plus_one - 1;
}

static inline void tally_sample(struct stack_tally *tally, struct owner owner, uint64_t time, ph_stack_id stack,
                                uint64_t period)
{
    struct source *source = &tally->sources.items[owner.source];
    if (UNLIKELY(period != source->first_period || !source->has_period)) {
        source->flags |= source->has_period ? LABEL_UNEVEN : 0;
        source->has_period = true;
        source->first_period = period;
    }
    const uint32_t labels = tally_labels(tally, owner, time);
    struct cost *cost = ARRAY_REACH(&tally->recent, (size_t)stack * RECENT_PER_STACK + labels % RECENT_PER_STACK);
    if (cost->labels != labels && cost->samples) {
        costs_add(&tally->costs, *cost);
        *cost = (struct cost){0};
    }
    *cost = (struct cost){labels, stack, cost->samples + 1, saturating_add(cost->period, period)};
}

/* Adds the time from `start` to `end` that lies inside --time, each part in its own step. */
void tally_interval(struct stack_tally *tally, struct owner owner, ph_stack_id stack, uint64_t start, uint64_t end);

/* Moves all the sums into a profile, under their names. */
void tally_finish(struct stack_tally *tally, struct profile *profile);
void tally_free(struct stack_tally *tally);

#endif
