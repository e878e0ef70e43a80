/* Turning the sums of one recording into a profile. */
#include "tally.h"

#include "events.h"

uint32_t tally_find_actor(ph_host *host, struct tally *tally, const ph_sample *sample, ph_event_id event,
                          uint32_t flags)
{
    const struct actor actor = {event, sample->comm, tally->by_thread ? sample->pid : -1,
                                tally->by_thread ? sample->tid : -1, flags};
    return ph_dictionary_id(host, &tally->actors, &actor, sizeof actor);
}

static uint32_t name_actor(ph_host *host, struct profile *profile, struct actor actor)
{
    const bool wall = actor.event == WALL_EVENT_ID;
    if (wall || event_is_clock(host->event(host, actor.event)))
        actor.flags |= ACTOR_TIMED;
    actor.event = wall ? ph_dictionary_name_id(host, &profile->strings, WALL_EVENT)
                       : event_name_id(host, &profile->strings, actor.event);
    actor.comm = ph_dictionary_name_id(host, &profile->strings, host->comm_name(host, actor.comm));
    return ph_dictionary_id(host, &profile->actors, &actor, sizeof actor);
}

void tally_finish(ph_host *host, struct tally *tally, struct naming *naming, struct profile *profile)
{
    id_table named_plus_one = {0};
    for (size_t at = 0; at < tally->recent.count + tally->costs.list.count; at++) {
        struct cost cost =
            at < tally->recent.count ? tally->recent.rows[at] : tally->costs.list.rows[at - tally->recent.count];
        if (!cost.samples && !cost.period)
            continue;
        uint32_t *named = PH_ROW(host, &named_plus_one, cost.actor);
        if (!*named)
            *named =
                name_actor(host, profile, *(const struct actor *)ph_dictionary_key(&tally->actors, cost.actor)) + 1;
        cost.actor = *named - 1;
        cost.stack = name_stack(host, naming, profile, cost.stack);
        costs_add(host, &profile->costs, cost);
    }
    host->resize(host, named_plus_one.rows, 0);
    host->resize(host, tally->recent.rows, 0);
    costs_clear(host, &tally->costs);
    *tally = (struct tally){0};
}
