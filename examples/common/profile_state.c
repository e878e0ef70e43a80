/* Saving a profile and adding a saved one.
 *
 * The state is: the recordings and the duration; then the strings, places, actors, stacks and costs, each as a count
 * and the items. A place, an actor or a stack is its length and its words. An item names another by its position. */
#include "profile.h"

static void save_keys(ph_host *host, const ph_dictionary *dictionary)
{
    ph_save_number(host, dictionary->count);
    for (uint32_t id = 0; id < dictionary->count; id++) {
        const struct ids key = ids_of(dictionary, id);
        ph_save_number(host, key.count);
        for (size_t at = 0; at < key.count; at++)
            ph_save_number(host, key.at[at]);
    }
}

void profile_save(ph_host *host, struct profile *profile)
{
    profile_sort(host, profile);
    ph_save_number(host, profile->recordings);
    ph_save_number(host, profile->duration);
    ph_save_number(host, profile->strings.count);
    for (uint32_t string = 0; string < profile->strings.count; string++)
        ph_save_string(host, profile_string(profile, string));
    save_keys(host, &profile->places);
    save_keys(host, &profile->actors);
    save_keys(host, &profile->stacks);
    ph_save_number(host, profile->costs.list.count);
    for (size_t at = 0; at < profile->costs.list.count; at++) {
        const struct cost *cost = &profile->costs.list.rows[at];
        ph_save_number(host, cost->actor);
        ph_save_number(host, cost->stack);
        ph_save_number(host, cost->samples);
        ph_save_number(host, cost->period);
    }
}

/* Reads a position in the state, and gives the id that the item there has in our profile. */
static uint32_t read_reference(ph_reader *reader, const id_table *our_ids)
{
    const uint64_t position = ph_read_below(reader, our_ids->count);
    return reader->failed ? 0 : our_ids->rows[position];
}

static id_table read_strings(ph_host *host, ph_reader *reader, ph_dictionary *strings)
{
    id_table our_ids = {0};
    for (uint64_t left = ph_read_number(reader); left && !reader->failed; left--) {
        const uint32_t id = ph_dictionary_name_id(host, strings, ph_read_string(reader));
        *PH_APPEND(host, &our_ids) = id;
    }
    return our_ids;
}

/* Each key has `size` bytes, or any number with 0. Its first `references` words name items of `referred`. */
static id_table read_keys(ph_host *host, ph_reader *reader, ph_dictionary *dictionary, size_t size, size_t references,
                          const id_table *referred)
{
    id_table our_ids = {0};
    id_table key = {0};
    for (uint64_t left = ph_read_number(reader); left && !reader->failed; left--) {
        const uint64_t words = ph_read_below(reader, reader->left);
        reader->failed |= words == 0 || (size && words * sizeof(uint32_t) != size);
        for (size_t at = 0; at < words && !reader->failed; at++)
            *PH_ROW(host, &key, at) =
                at < references ? read_reference(reader, referred) : (uint32_t)ph_read_below(reader, UINT32_MAX + 1ULL);
        if (reader->failed)
            break;
        const uint32_t id = ph_dictionary_id(host, dictionary, key.rows, words * sizeof(uint32_t));
        *PH_APPEND(host, &our_ids) = id;
    }
    host->resize(host, key.rows, 0);
    return our_ids;
}

ph_status profile_merge(ph_host *host, struct profile *profile, const uint8_t *data, uint64_t size)
{
    ph_reader reader = ph_reader_of(data, size);
    profile->recordings = saturating_sum(profile->recordings, ph_read_number(&reader));
    profile->duration = saturating_sum(profile->duration, ph_read_number(&reader));
    const id_table strings = read_strings(host, &reader, &profile->strings);
    const id_table places = read_keys(host, &reader, &profile->places, sizeof(struct place), PLACE_STRINGS, &strings);
    const id_table actors = read_keys(host, &reader, &profile->actors, sizeof(struct actor), ACTOR_STRINGS, &strings);
    const id_table stacks = read_keys(host, &reader, &profile->stacks, 0, SIZE_MAX, &places);
    for (uint64_t left = ph_read_number(&reader); left && !reader.failed; left--) {
        struct cost cost;
        cost.actor = read_reference(&reader, &actors);
        cost.stack = read_reference(&reader, &stacks);
        cost.samples = ph_read_number(&reader);
        cost.period = ph_read_number(&reader);
        if (!reader.failed)
            costs_add(host, &profile->costs, cost);
    }
    host->resize(host, strings.rows, 0);
    host->resize(host, places.rows, 0);
    host->resize(host, actors.rows, 0);
    host->resize(host, stacks.rows, 0);
    return ph_reader_finish(host, &reader);
}
