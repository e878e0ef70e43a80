/* A state is in the numbers and strings of <perfhost/sdk/state.h>: the recordings, the duration, the step, the start,
 * the end and the saved weights; then the strings, places, labels, stacks and costs, each as a count and the items.
 * A tuple is its length and its words. An item names another by its position.
 *
 * Labels end with their recording only where recordings are kept apart. A cost with such labels ends with the bits of
 * its variance. Only labels that need a range of steps have all their words, and a recording that may be -1.
 *
 * The first version has only the first two numbers, and its places and labels are shorter. */
#include "toolkit/profile/profile_state.h"

#include <math.h>

#include "toolkit/profile/events.h"

union variance_bits {
    double variance;
    uint64_t bits;
};

static void save_tuple(ph_host *host, struct ids tuple)
{
    ph_save_number(host, tuple.count);
    for (size_t at = 0; at < tuple.count; at++)
        ph_save_number(host, tuple.at[at]);
}

static void save_tuples(ph_host *host, const struct tuples *tuples)
{
    ph_save_number(host, tuples_count(tuples));
    for (uint32_t id = 0; id < tuples_count(tuples); id++)
        save_tuple(host, tuples_get(tuples, id));
}

static void save_labels(ph_host *host, const struct profile *profile)
{
    ph_save_number(host, tuples_count(&profile->labels));
    for (uint32_t id = 0; id < tuples_count(&profile->labels); id++) {
        struct ids tuple = tuples_get(&profile->labels, id);
        const struct labels *labels = profile_labels(profile, id);
        if (!labels->step_rounds && !labels->more_steps)
            tuple.count = offsetof(struct labels, step_rounds) / sizeof(uint32_t) - (labels->recording < 0);
        save_tuple(host, tuple);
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
    save_labels(host, profile);
    save_tuples(host, &profile->stacks);
    ph_save_number(host, profile->costs.list.count);
    EACH_COST(cost, profile) {
        ph_save_number(host, cost->labels);
        ph_save_number(host, cost->stack);
        ph_save_number(host, cost->samples);
        ph_save_number(host, cost->period);
        if (profile_labels(profile, cost->labels)->recording >= 0)
            ph_save_number(host, (union variance_bits){cost->variance}.bits);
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
    /* By position of labels: their costs were saved with a variance. */
    ARRAY(bool) has_variance;
    /* The recordings that this side of the profile had before, and those of the state. */
    uint64_t earlier_recordings;
    uint64_t recordings;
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

/* From a recording's number in the state to that in our profile. */
static int32_t our_recording(const struct merging *merging, int32_t saved)
{
    if (!merging->profile->keeps_recordings_apart || (saved < 0 && merging->recordings != 1))
        return -1;
    const uint64_t number = saturating_add(merging->earlier_recordings, (uint64_t)MAX(saved, 0));
    return number <= INT32_MAX ? (int32_t)number : -1;
}

static void read_labels(struct merging *merging)
{
    const size_t least =
        merging->options.is_first_version ? offsetof(struct labels, cpu) : offsetof(struct labels, recording);
    for (uint64_t left = ph_read_number(merging->reader);
         left && read_tuple(merging, 0, LABEL_STRINGS, &merging->strings); left--) {
        const size_t size = merging->tuple.count * sizeof(uint32_t);
        const bool has_range = size == sizeof(struct labels) && merging->profile->has_step_ranges;
        struct labels labels = {.cpu = -1, .step = -1, .doublings = -1, .recording = -1};
        memcpy(&labels, merging->tuple.items, MIN(size, sizeof labels));
        const bool has_recording = has_range ? labels.recording >= 0 : size == offsetof(struct labels, step_rounds);
        merging->reader->failed |= has_recording
                                       ? labels.recording < 0 || (uint64_t)labels.recording >= merging->recordings
                                       : size != least && !has_range;
        *ARRAY_PUSH(&merging->has_variance) = has_recording;
        labels.recording = our_recording(merging, labels.recording);
        merging->reader->failed |= labels.doublings > MOST_DOUBLINGS || labels.step >= PH_MAX_PROFILE_STEPS ||
                                   (labels.step < 0) != (labels.doublings < 0);
        labels.flags = (labels.flags & ~LABEL_BASE) | (merging->options.as_base ? LABEL_BASE : 0);
        if (merging->options.is_first_version &&
            is_second_of_kind(&merging->kinds, profile_string(merging->profile, labels.event)))
            labels.flags |= LABEL_SECOND_OF_KIND;
        *ARRAY_PUSH(&merging->labels) = tuples_intern(&merging->profile->labels, &labels, sizeof labels);
    }
}

static double read_variance(ph_reader *reader)
{
    const double variance = (union variance_bits){.bits = ph_read_number(reader)}.variance;
    reader->failed |= !isfinite(variance) || variance < 0;
    return variance;
}

/* For a cost that was saved without one: as if its samples had one period. */
static double guess_variance(struct cost cost)
{
    const double period = (double)cost.period;
    return cost.samples ? squared(period) / (double)cost.samples : squared(SLEEP_JITTER * period);
}

static void read_stacks_and_costs(struct merging *merging)
{
    ph_reader *reader = merging->reader;
    for (uint64_t left = ph_read_number(reader); left && read_tuple(merging, 0, SIZE_MAX, &merging->places); left--)
        *ARRAY_PUSH(&merging->stacks) =
            tuples_intern(&merging->profile->stacks, merging->tuple.items, merging->tuple.count * sizeof(uint32_t));
    for (uint64_t left = ph_read_number(reader); left && !reader->failed; left--) {
        struct cost cost = {0};
        const uint64_t labels = ph_read_below(reader, merging->labels.count);
        cost.stack = read_reference(reader, &merging->stacks);
        cost.samples = ph_read_number(reader);
        cost.period = ph_read_number(reader);
        if (reader->failed || labels >= merging->labels.count)
            break;
        cost.labels = merging->labels.items[labels];
        if (merging->has_variance.items[labels])
            cost.variance = read_variance(reader);
        else if (merging->profile->keeps_recordings_apart)
            cost.variance = guess_variance(cost);
        costs_add(&merging->profile->costs, cost);
    }
}

static void read_numbers(struct merging *merging)
{
    struct profile *profile = merging->profile;
    ph_reader *reader = merging->reader;
    const struct merge_options options = merging->options;
    uint64_t *recordings = options.as_base ? &profile->base_recordings : &profile->recordings;
    merging->earlier_recordings = *recordings;
    merging->recordings = ph_read_number(reader);
    *recordings = saturating_add(*recordings, merging->recordings);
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
    read_numbers(&merging);
    for (uint64_t left = ph_read_number(reader); left && !reader->failed; left--)
        *ARRAY_PUSH(&merging.strings) = strings_intern(&profile->strings, ph_read_string(reader));
    read_places(&merging);
    read_labels(&merging);
    read_stacks_and_costs(&merging);
    free(merging.strings.items);
    free(merging.places.items);
    free(merging.labels.items);
    free(merging.stacks.items);
    free(merging.has_variance.items);
    free(merging.tuple.items);
    event_kinds_free(&merging.kinds);
}
