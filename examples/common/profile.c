/* Putting a profile in an order that depends on its content alone. */
#include "profile.h"

struct entry {
    const void *key;
    size_t length;
    uint32_t id;
};

static int compare_strings(const void *left, const void *right)
{
    return strcmp(((const struct entry *)left)->key, ((const struct entry *)right)->key);
}

static int compare_ids(const void *left, const void *right)
{
    const struct entry *first = left;
    const struct entry *second = right;
    const struct ids a = {first->key, first->length / sizeof(uint32_t)};
    const struct ids b = {second->key, second->length / sizeof(uint32_t)};
    const size_t shared = ids_shared(a, b);
    if (shared < a.count && shared < b.count)
        return a.at[shared] < b.at[shared] ? -1 : 1;
    return (a.count > b.count) - (a.count < b.count);
}

static void free_dictionary(ph_host *host, ph_dictionary *dictionary)
{
    host->resize(host, dictionary->slots, 0);
    host->resize(host, dictionary->entries.rows, 0);
    ph_text_free(host, &dictionary->keys);
}

/* Builds the dictionary anew in sorted order, and returns the new id of each old one. */
static uint32_t *sort_keys(ph_host *host, ph_dictionary *dictionary, int (*compare)(const void *, const void *))
{
    const uint32_t count = dictionary->count;
    struct entry *entries = host->resize(host, NULL, (count + 1ULL) * sizeof *entries);
    for (uint32_t id = 0; id < count; id++)
        entries[id] = (struct entry){ph_dictionary_key(dictionary, id), ph_dictionary_key_length(dictionary, id), id};
    qsort(entries, count, sizeof *entries, compare);

    ph_dictionary sorted = {0};
    /* The sizes are known, so nothing is copied to grow. */
    ph_text_room(host, &sorted.keys, dictionary->keys.length);
    sorted.entries.rows = host->resize(host, NULL, count * sizeof *sorted.entries.rows);
    sorted.entries.capacity = count;
    uint32_t *new_ids = host->resize(host, NULL, (count + 1ULL) * sizeof *new_ids);
    for (uint32_t at = 0; at < count; at++)
        new_ids[entries[at].id] = ph_dictionary_id(host, &sorted, entries[at].key, entries[at].length);
    host->resize(host, entries, 0);
    free_dictionary(host, dictionary);
    *dictionary = sorted;
    return new_ids;
}

/* As sort_keys, for keys whose first `references` words are ids that have just changed. */
static uint32_t *sort_referring_keys(ph_host *host, ph_dictionary *dictionary, size_t references,
                                     const uint32_t *new_ids)
{
    for (uint32_t id = 0; id < dictionary->count; id++) {
        const struct ids key = ids_of(dictionary, id);
        for (size_t at = 0; at < key.count && at < references; at++)
            ((uint32_t *)key.at)[at] = new_ids[key.at[at]];
    }
    return sort_keys(host, dictionary, compare_ids);
}

void costs_clear(ph_host *host, struct costs *costs)
{
    pairs_clear(host, &costs->index);
    host->resize(host, costs->list.rows, 0);
    *costs = (struct costs){0};
}

static uint32_t id_at(const struct cost *cost, size_t offset)
{
    return *(const uint32_t *)((const char *)cost + offset);
}

/* A stable counting sort by the id at `offset`, which is below `id_count`. */
static void sort_costs_by(ph_host *host, struct costs *costs, size_t offset, size_t id_count)
{
    const size_t count = costs->list.count;
    struct cost *unsorted = costs->list.rows;
    uint32_t *starts = host->resize(host, NULL, (id_count + 1) * sizeof *starts);
    for (size_t at = 0; at < count; at++)
        starts[id_at(&unsorted[at], offset) + 1]++;
    for (size_t id = 0; id < id_count; id++)
        starts[id + 1] += starts[id];
    costs->list.rows = host->resize(host, NULL, count * sizeof *unsorted);
    costs->list.capacity = count;
    for (size_t at = 0; at < count; at++)
        costs->list.rows[starts[id_at(&unsorted[at], offset)]++] = unsorted[at];
    host->resize(host, unsorted, 0);
    host->resize(host, starts, 0);
}

static void renumber_costs(ph_host *host, struct profile *profile, const uint32_t *actors, const uint32_t *stacks)
{
    struct costs *costs = &profile->costs;
    for (size_t at = 0; at < costs->list.count; at++) {
        costs->list.rows[at].actor = actors[costs->list.rows[at].actor];
        costs->list.rows[at].stack = stacks[costs->list.rows[at].stack];
    }
    pairs_clear(host, &costs->index);
    sort_costs_by(host, costs, offsetof(struct cost, actor), profile->actors.count);
    sort_costs_by(host, costs, offsetof(struct cost, stack), profile->stacks.count);
}

void profile_sort(ph_host *host, struct profile *profile)
{
    uint32_t *strings = sort_keys(host, &profile->strings, compare_strings);
    uint32_t *places = sort_referring_keys(host, &profile->places, PLACE_STRINGS, strings);
    uint32_t *actors = sort_referring_keys(host, &profile->actors, ACTOR_STRINGS, strings);
    uint32_t *stacks = sort_referring_keys(host, &profile->stacks, SIZE_MAX, places);
    renumber_costs(host, profile, actors, stacks);
    host->resize(host, strings, 0);
    host->resize(host, places, 0);
    host->resize(host, actors, 0);
    host->resize(host, stacks, 0);
}
