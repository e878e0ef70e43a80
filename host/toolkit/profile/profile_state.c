/* A state is in the numbers and strings of <perfhost/sdk/state.h>: the recordings, the duration, the step, the start,
 * the end and the saved weights; then the strings, places, labels, stacks and costs, each as a count and the items.
 * A tuple is its length and its words. An item names another by its position.
 *
 * The first version has only the first two numbers, and its places and labels are shorter. */
#include "toolkit/profile/profile_state.h"

#include "toolkit/profile/events.h"

static void save_tuples(ph_host *host, const struct tuples *tuples)
{
    ph_save_number(host, tuples_count(tuples));
    for (uint32_t id = 0; id < tuples_count(tuples); id++) {
        const struct ids tuple = tuples_get(tuples, id);
        ph_save_number(host, tuple.count);
        for (size_t at = 0; at < tuple.count; at++)
            ph_save_number(host, tuple.at[at]);
    }
}

void profile_save(ph_host *host, const struct profile *profile)
{
    const uint64_t numbers[] = {
        profile->recordings,    profile->duration,           profile->step, profile->start, profile->end,
        profile->saved_weights, profile->strings.by_id.count};
    for (size_t at = 0; at < LENGTH_OF(numbers); at++)
        ph_save_number(host, numbers[at]);
    for (uint32_t string = 0; string < profile->strings.by_id.count; string++)
        ph_save_string(host, profile_string(profile, string));
    save_tuples(host, &profile->places);
    save_tuples(host, &profile->labels);
    save_tuples(host, &profile->stacks);
    ph_save_number(host, profile->costs.list.count);
    EACH_COST(cost, profile) {
        ph_save_number(host, cost->labels);
        ph_save_number(host, cost->stack);
        ph_save_number(host, cost->samples);
        ph_save_number(host, cost->period);
    }
}

struct merging {
    struct profile *profile;
    ph_reader *reader;
    struct merge_options options;
    /* By position in the state: the id that the item has in our profile. */
    id_array strings;
    id_array places;
    id_array labels;
    id_array stacks;
    /* The tuple that was read last. */
    id_array tuple;
    struct event_kinds kinds;
};

static uint32_t read_reference(ph_reader *reader, const id_array *our_ids)
{
    const uint64_t position = ph_read_below(reader, our_ids->count);
    return reader->failed ? 0 : our_ids->items[position];
}

/* It has `size` bytes, or any number with 0. Its first `references` words name items of `referred`. */
static bool read_tuple(struct merging *merging, size_t size, size_t references, const id_array *referred)
{
    ph_reader *reader = merging->reader;
    const uint64_t words = ph_read_below(reader, reader->left);
    reader->failed |= words == 0 || (size && words * sizeof(uint32_t) != size);
    merging->tuple.count = 0;
    for (size_t at = 0; at < words && !reader->failed; at++)
        *ARRAY_PUSH(&merging->tuple) =
            at < references ? read_reference(reader, referred) : (uint32_t)ph_read_below(reader, UINT32_MAX + 1ULL);
    return !reader->failed;
}

static void read_places(struct merging *merging)
{
    const size_t size = merging->options.is_first_version ? offsetof(struct place, code_offset) : sizeof(struct place);
    for (uint64_t left = ph_read_number(merging->reader);
         left && read_tuple(merging, size, PLACE_STRINGS, &merging->strings); left--) {
        struct place place = {0};
        memcpy(&place, merging->tuple.items, size);
        *ARRAY_PUSH(&merging->places) = tuples_intern(&merging->profile->places, &place, sizeof place);
    }
}

static void read_labels(struct merging *merging)
{
    const size_t size = merging->options.is_first_version ? offsetof(struct labels, cpu) : sizeof(struct labels);
    for (uint64_t left = ph_read_number(merging->reader);
         left && read_tuple(merging, size, LABEL_STRINGS, &merging->strings); left--) {
        struct labels labels = {.cpu = -1, .step = -1, .doublings = -1};
        memcpy(&labels, merging->tuple.items, size);
        merging->reader->failed |= labels.doublings > MOST_DOUBLINGS || labels.step >= PH_MAX_PROFILE_STEPS ||
                                   (labels.step < 0) != (labels.doublings < 0);
        labels.flags = (labels.flags & ~LABEL_BASE) | (merging->options.as_base ? LABEL_BASE : 0);
        if (merging->options.is_first_version &&
            is_second_of_kind(&merging->kinds, profile_string(merging->profile, labels.event)))
            labels.flags |= LABEL_SECOND_OF_KIND;
        *ARRAY_PUSH(&merging->labels) = tuples_intern(&merging->profile->labels, &labels, sizeof labels);
    }
}

static void read_stacks_and_costs(struct merging *merging)
{
    ph_reader *reader = merging->reader;
    for (uint64_t left = ph_read_number(reader); left && read_tuple(merging, 0, SIZE_MAX, &merging->places); left--)
        *ARRAY_PUSH(&merging->stacks) =
            tuples_intern(&merging->profile->stacks, merging->tuple.items, merging->tuple.count * sizeof(uint32_t));
    for (uint64_t left = ph_read_number(reader); left && !reader->failed; left--) {
        struct cost cost;
        cost.labels = read_reference(reader, &merging->labels);
        cost.stack = read_reference(reader, &merging->stacks);
        cost.samples = ph_read_number(reader);
        cost.period = ph_read_number(reader);
        if (!reader->failed)
            costs_add(&merging->profile->costs, cost);
    }
}

static void read_numbers(struct profile *profile, ph_reader *reader, struct merge_options options)
{
    uint64_t *recordings = options.as_base ? &profile->base_recordings : &profile->recordings;
    *recordings = saturating_add(*recordings, ph_read_number(reader));
    const uint64_t duration = ph_read_number(reader);
    profile->duration = saturating_add(profile->duration, options.as_base ? 0 : duration);
    if (options.is_first_version) {
        profile->saved_weights |= 1U << options.first_version_weight;
        return;
    }
    const uint64_t step = ph_read_number(reader);
    reader->failed |= step && profile->step && step != profile->step;
    profile->step = MAX(profile->step, step);
    const uint64_t start = ph_read_number(reader);
    profile_cover(profile, start, ph_read_number(reader));
    profile->saved_weights |= (uint32_t)ph_read_below(reader, 2U << WEIGHT_WALL);
}

void profile_merge(struct profile *profile, ph_reader *reader, struct merge_options options)
{
    struct merging merging = {profile, reader, options};
    read_numbers(profile, reader, options);
    for (uint64_t left = ph_read_number(reader); left && !reader->failed; left--)
        *ARRAY_PUSH(&merging.strings) = strings_intern(&profile->strings, ph_read_string(reader));
    read_places(&merging);
    read_labels(&merging);
    read_stacks_and_costs(&merging);
    free(merging.strings.items);
    free(merging.places.items);
    free(merging.labels.items);
    free(merging.stacks.items);
    free(merging.tuple.items);
    event_kinds_free(&merging.kinds);
}
