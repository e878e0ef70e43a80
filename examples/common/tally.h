/* The work done for each sample: adding it to a sum kept under the host's ids. Names wait until the end. */
#ifndef PERFHOST_EXAMPLES_TALLY_H
#define PERFHOST_EXAMPLES_TALLY_H

#include "naming.h"

/* In place of an event's id: time on or off the CPU. */
#define WALL_EVENT_ID UINT32_MAX

enum { RECENT_PER_STACK = 2 };

struct latest_actor {
    ph_event_id event;
    ph_comm_id comm;
    uint32_t flags;
    uint32_t id_plus_one;
};

struct tally {
    /* Tell apart the threads that share a name. */
    bool by_thread;
    /* The keys are struct actor, with the host's ids of the event and the comm. */
    ph_dictionary actors;
    /* By thread, to spare most samples the dictionary. */
    PH_TABLE(struct latest_actor) latest;
    /* By stack, RECENT_PER_STACK each: the sums that samples go to. One that makes way is added to `costs`. */
    PH_TABLE(struct cost) recent;
    struct costs costs;
};

uint32_t tally_find_actor(ph_host *host, struct tally *tally, const ph_sample *sample, ph_event_id event,
                          uint32_t flags);

/* The actor for the thread of a sample, or of a record's origin. */
static inline uint32_t tally_actor(ph_host *host, struct tally *tally, const ph_sample *sample, ph_event_id event,
                                   uint32_t flags)
{
    struct latest_actor *latest = PH_ROW(host, &tally->latest, sample->thread);
    if (!latest->id_plus_one || latest->event != event || latest->comm != sample->comm || latest->flags != flags)
        *latest =
            (struct latest_actor){event, sample->comm, flags, tally_find_actor(host, tally, sample, event, flags) + 1};
    return latest->id_plus_one - 1;
}

static inline void tally_sample(ph_host *host, struct tally *tally, const ph_sample *sample, ph_event_id event,
                                uint64_t period)
{
    const uint32_t actor = tally_actor(host, tally, sample, event, 0);
    const ph_stack_id stack = host->sample_stack(host, sample);
    struct cost *cost = PH_ROW(host, &tally->recent, (size_t)stack * RECENT_PER_STACK + actor % RECENT_PER_STACK);
    if (cost->actor != actor && cost->samples) {
        costs_add(host, &tally->costs, *cost);
        *cost = (struct cost){0};
    }
    *cost = (struct cost){actor, stack, cost->samples + 1, saturating_sum(cost->period, period)};
}

/* Moves all the sums into a profile, under their names, and leaves the tally empty. */
void tally_finish(ph_host *host, struct tally *tally, struct naming *naming, struct profile *profile);

#endif
