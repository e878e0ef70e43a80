/* The work done for each sample: adding it to a sum kept under the host's ids. Names wait until the end. */
#ifndef PERFHOST_EXAMPLES_TALLY_H
#define PERFHOST_EXAMPLES_TALLY_H

#include "naming.h"

/* In place of an event's id: time on or off the CPU. */
#define WALL_EVENT_ID UINT32_MAX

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
    costs_add(host, &tally->costs, (struct cost){actor, host->sample_stack(host, sample), 1, period});
}

/* Moves all the sums into a profile, under their names. */
void tally_finish(ph_host *host, struct tally *tally, struct naming *naming, struct profile *profile);

#endif
