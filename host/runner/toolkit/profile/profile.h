/* A profile by name: which thread spent how much at which stack. It holds none of the host's ids, so the profiles of
 * many recordings can be added up. Zero is the empty profile. */
#ifndef PERFHOST_TOOLKIT_PROFILE_PROFILE_H
#define PERFHOST_TOOLKIT_PROFILE_PROFILE_H

#include <perfhost/plugin.h>

#include "util/strings.h"
#include "util/tuples.h"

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
    /* Where the mapping of the module's code starts in its file. */
    uint32_t code_offset;
};

enum label_flag {
    /* The event's periods are nanoseconds, or bytes. */
    LABEL_TIMED = 0x1,
    LABEL_BYTES = 0x8,
    LABEL_ASLEEP = 0x2,
    LABEL_PREEMPTED = 0x4,
    LABEL_OFF_CPU = LABEL_ASLEEP | LABEL_PREEMPTED,
    LABEL_BASE = 0x10,
    /* The event's samples did not all have one period, or are additions of the plugin's. */
    LABEL_UNEVEN = 0x20,
    /* Its recording has another event that measures the same, so the two must not be joined. */
    LABEL_SECOND_OF_KIND = 0x40,
    /* The plugin added it, so its name is not that of an event. */
    LABEL_MEASURE = 0x80,
    /* The event is a tracepoint, so what follows the colon in its name is no list of modifiers. */
    LABEL_TRACEPOINT = 0x100,
    /* Only where recordings are kept apart: a filter has chosen among the samples. */
    LABEL_FILTERED = 0x200,
};

/* What is known of a sample besides its stack. The first LABEL_STRINGS members are ids of strings. */
struct labels {
    uint32_t event;
    uint32_t comm;
    /* Each of these, and of the four after `flags`, is -1 when unknown or not asked for. */
    int32_t pid;
    int32_t tid;
    uint32_t flags;
    int32_t cpu;
    /* It counts steps of the profile's `step`, doubled `doublings` times. */
    int32_t step;
    int32_t doublings;
    /* It counts from 0 on each side. */
    int32_t recording;
    /* Only with PH_PROFILE_STEP_RANGES: `step` is so many times PH_MAX_PROFILE_STEPS further on, until the profile is
     * complete; and so many steps after it share the weight. */
    uint32_t step_rounds;
    uint32_t more_steps;
};

static inline uint64_t first_step_of(const struct labels *labels)
{
    return (uint64_t)labels->step_rounds * PH_MAX_PROFILE_STEPS + (uint32_t)labels->step;
}

enum { PLACE_STRINGS = 5, LABEL_STRINGS = 2, MOST_DOUBLINGS = 63 };

/* Time off the CPU has a period and no samples. */
struct cost {
    uint32_t labels;
    uint32_t stack;
    uint64_t samples;
    uint64_t period;
    /* Of the period, as in ph_profile_stack. */
    double variance;
};

/* A thread that sleeps as long as it did before still wakes a little earlier or later: by this share, as a deviation.
 */
#define SLEEP_JITTER 0.02

static inline double squared(double number)
{
    return number * number;
}

struct first_cost {
    uint32_t labels;
    uint32_t index_plus_one;
};

struct costs {
    ARRAY(struct cost) list;
    /* Most stacks have one cost. The index has only those that came after their stack's first. */
    ARRAY(struct first_cost) first_of_stack;
    struct hash_index index;
};

enum weight { WEIGHT_AUTO, WEIGHT_SAMPLES, WEIGHT_PERIOD, WEIGHT_WALL };

struct profile {
    struct strings strings;
    /* Each is a struct place, a struct labels, and an array of at least one place, root first. */
    struct tuples places;
    struct tuples labels;
    struct tuples stacks;
    struct costs costs;

    uint64_t recordings;
    uint64_t base_recordings;
    /* Nanoseconds from the first sample to the last, summed over the recordings. */
    uint64_t duration;
    /* In nanoseconds from a first sample: a step, or 0 for none, and the range that --time and the samples cover. */
    uint64_t step;
    uint64_t start;
    uint64_t end;
    /* What profile_move_origin has taken off all of those times. */
    uint64_t origin;
    /* A bit for each enum weight that a part was saved with. */
    uint32_t saved_weights;
    /* It has PH_PROFILE_BY_RECORDING. */
    bool keeps_recordings_apart;
    /* It has PH_PROFILE_STEP_RANGES. */
    bool has_step_ranges;
};

static inline uint64_t hash_of_cost(struct cost cost)
{
    return hash_pair(cost.labels, cost.stack);
}

/* For one whose labels and stack are new. */
void costs_append(struct costs *costs, struct cost cost);

static inline struct cost *costs_find(const struct costs *costs, struct cost wanted)
{
    const struct first_cost first =
        wanted.stack < costs->first_of_stack.count ? costs->first_of_stack.items[wanted.stack] : (struct first_cost){0};
    if (!first.index_plus_one)
        return NULL;
    if (first.labels == wanted.labels)
        return &costs->list.items[first.index_plus_one - 1];
    EACH_CANDIDATE(id, &costs->index, hash_of_cost(wanted)) {
        // NOLINTNEXTLINE(clang-analyzer-core.*): an empty list has no candidates.
        if (costs->list.items[id].labels == wanted.labels && costs->list.items[id].stack == wanted.stack)
            return &costs->list.items[id];
    }
    return NULL;
}

static inline void costs_add(struct costs *costs, struct cost more)
{
    struct cost *cost = costs_find(costs, more);
    if (!cost) {
        costs_append(costs, more);
        return;
    }
    cost->samples = saturating_add(cost->samples, more.samples);
    cost->period = saturating_add(cost->period, more.period);
    cost->variance += more.variance;
}

/* For when nothing is added any more. */
void costs_drop_indexes(struct costs *costs);
void costs_free(struct costs *costs);
void profile_free(struct profile *profile);

static inline const char *profile_string(const struct profile *profile, uint32_t string)
{
    return profile->strings.by_id.items[string];
}

static inline const struct place *profile_place(const struct profile *profile, uint32_t place)
{
    return (const struct place *)profile->places.words.items + place;
}

static inline const struct labels *profile_labels(const struct profile *profile, uint32_t labels)
{
    return (const struct labels *)profile->labels.words.items + labels;
}

/* For changes in place, which profile_sort must follow before anything is added. */
#define EACH_LABELS(each, profile)                                                                             \
    for (struct labels * (each) = (struct labels *)(profile)->labels.words.items;                              \
         (each) && (each) < (struct labels *)(profile)->labels.words.items + tuples_count(&(profile)->labels); \
         (each)++)

#define EACH_COST(cost, profile)                                  \
    for (const struct cost *(cost) = (profile)->costs.list.items; \
         (cost) && (cost) < (profile)->costs.list.items + (profile)->costs.list.count; (cost)++)

static inline bool is_unnamed(const struct profile *profile, const struct place *place)
{
    return strcmp(profile_string(profile, place->function), UNKNOWN_NAME) == 0;
}

/* The PH_UNIT_ that label flags stand for. */
static inline uint32_t unit_of_periods(uint32_t flags)
{
    return flags & LABEL_TIMED ? PH_UNIT_NANOSECONDS : flags & LABEL_BYTES ? PH_UNIT_BYTES : PH_UNIT_NONE;
}

/* The function; for code without a name, its module in brackets. The caller frees it. */
char *place_label(const struct profile *profile, const struct place *place);
/* Widens the range of time that the profile covers. */
void profile_cover(struct profile *profile, uint64_t start, uint64_t end);
/* Makes the first step that it covers step 0. False if it has too many steps even then. */
bool profile_move_origin(struct profile *profile);
/* Gives all labels steps of one length, doubled at least `doublings` times, and returns how often it was. */
int32_t profile_even_steps(struct profile *profile, int32_t doublings);
/* Takes "[truncated]" off the root of each stack. */
void profile_unmark_stacks(struct profile *profile);
/* Renumbers everything by its content and joins what is equal, so that equal profiles give equal bytes however they
 * were put together. Stacks are then in alphabetical order, and costs in the order of their stacks. */
void profile_sort(struct profile *profile);
/* The part of that which follows a change of labels. */
void profile_sort_labels(struct profile *profile);

#endif
