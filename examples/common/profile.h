/* A profile by name: who spent how much at which stack. It holds none of the host's ids, so the profiles of many
 * recordings can be added up. Zero is the empty profile. */
#ifndef PERFHOST_EXAMPLES_PROFILE_H
#define PERFHOST_EXAMPLES_PROFILE_H

#include "pairs.h"

#define UNKNOWN_NAME "[unknown]"

enum place_flag {
    PLACE_KERNEL = 0x1,
    /* The function was inlined into the one before it in the stack. */
    PLACE_INLINED = 0x2,
    /* The address is an offset in the module's file, and not a run-time address. */
    PLACE_IN_FILE = 0x4,
};

/* A frame. The first PLACE_STRINGS members are ids of strings. What is unknown or was not asked for is "" or 0. */
struct place {
    uint32_t function;
    uint32_t module;
    /* In hex. */
    uint32_t build_id;
    uint32_t linkage_name;
    uint32_t file;
    uint32_t flags;
    uint32_t function_line;
    uint32_t line;
    uint32_t address_high;
    uint32_t address_low;
};

enum actor_flag {
    /* The event's periods are nanoseconds. */
    ACTOR_TIMED = 0x1,
    ACTOR_ASLEEP = 0x2,
    ACTOR_PREEMPTED = 0x4,
    ACTOR_OFF_CPU = ACTOR_ASLEEP | ACTOR_PREEMPTED,
};

/* A thread, as one event saw it. The first ACTOR_STRINGS members are ids of strings. */
struct actor {
    uint32_t event;
    uint32_t comm;
    /* Each is -1 when unknown or not asked for. */
    int32_t pid;
    int32_t tid;
    uint32_t flags;
};

enum { PLACE_STRINGS = 5, ACTOR_STRINGS = 2 };

/* What one actor spent at one stack. Time off the CPU has a period and no samples. */
struct cost {
    uint32_t actor;
    uint32_t stack;
    uint64_t samples;
    uint64_t period;
};

struct costs {
    struct pairs index;
    PH_TABLE(struct cost) list;
};

struct profile {
    ph_dictionary strings;
    /* The keys are struct place, struct actor, and arrays of at least one place id, root first. */
    ph_dictionary places;
    ph_dictionary actors;
    ph_dictionary stacks;
    struct costs costs;
    uint64_t recordings;
    /* Nanoseconds from the first sample to the last, summed over the recordings. */
    uint64_t duration;
};

/* Unlike a sum that wraps, a hostile period leaves this one large. */
static inline uint64_t saturating_sum(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

static inline void costs_add(ph_host *host, struct costs *costs, struct cost more)
{
    struct cost *cost = PH_ROW(host, &costs->list, pairs_id(host, &costs->index, more.actor, more.stack));
    *cost = (struct cost){more.actor, more.stack, saturating_sum(cost->samples, more.samples),
                          saturating_sum(cost->period, more.period)};
}

void costs_clear(ph_host *host, struct costs *costs);

static inline const char *profile_string(const struct profile *profile, uint32_t string)
{
    return ph_dictionary_name(&profile->strings, string);
}

static inline const struct place *profile_place(const struct profile *profile, uint32_t place)
{
    return ph_dictionary_key(&profile->places, place);
}

static inline const struct actor *profile_actor(const struct profile *profile, uint32_t actor)
{
    return ph_dictionary_key(&profile->actors, actor);
}

/* A key that is an array of ids. */
struct ids {
    const uint32_t *at;
    size_t count;
};

typedef PH_TABLE(uint32_t) id_table;

static inline struct ids ids_of(const ph_dictionary *dictionary, uint32_t id)
{
    return (struct ids){ph_dictionary_key(dictionary, id), ph_dictionary_key_length(dictionary, id) / sizeof(uint32_t)};
}

/* How many ids the two have in common at their start. */
static inline size_t ids_shared(struct ids a, struct ids b)
{
    size_t shared = 0;
    while (shared < a.count && shared < b.count && a.at[shared] == b.at[shared])
        shared++;
    return shared;
}

/* Renumbers everything by its content, so that equal profiles give equal bytes however they were put together.
 * Stacks are then in alphabetical order, and costs in the order of their stacks. Add no more costs afterwards. */
void profile_sort(ph_host *host, struct profile *profile);

/* Raise it when the format in profile_state.c changes. */
enum { PROFILE_STATE_VERSION = 1 };

void profile_save(ph_host *host, struct profile *profile);
ph_status profile_merge(ph_host *host, struct profile *profile, const uint8_t *data, uint64_t size);

#endif
