#include "util/tuples.h"

#include <perfhost/sdk/sorting.h>

uint32_t tuples_intern(struct tuples *tuples, const void *words, size_t size)
{
    const size_t count = size / sizeof(uint32_t);
    const uint64_t hash = hash_bytes(words, size, 0);
    EACH_CANDIDATE(id, &tuples->index, hash) {
        const struct ids known = tuples_get(tuples, id);
        if (known.count == count && memcmp(known.at, words, size) == 0)
            return id;
    }
    ARRAY_RESERVE(&tuples->words, tuples->words.count + count);
    // NOLINTNEXTLINE(clang-analyzer-core.*): room was reserved.
    memcpy(tuples->words.items + tuples->words.count, words, size);
    tuples->words.count += count;
    hash_index_add(&tuples->index, hash, tuples_count(tuples));
    *ARRAY_PUSH(&tuples->ends) = tuples->words.count;
    return tuples_count(tuples) - 1;
}

static uint64_t word_at(const void *tuples, uint32_t id, size_t at)
{
    const struct ids tuple = tuples_get(tuples, id);
    return at < tuple.count ? tuple.at[at] + 1ULL : 0;
}

uint32_t *tuples_sort(struct tuples *tuples)
{
    const uint32_t count = tuples_count(tuples);
    AUTO_FREE ph_keyed *order = must_allocate(count, sizeof *order);
    for (uint32_t id = 0; id < count; id++)
        order[id].id = id;
    ph_keyed *spare = must_allocate(count, sizeof *spare);
    ph_sort_by_sequence(order, spare, count, word_at, tuples);
    free(spare);

    struct tuples sorted = {0};
    ARRAY_RESERVE(&sorted.words, tuples->words.count);
    uint32_t *new_ids = must_allocate(count, sizeof *new_ids);
    for (uint32_t at = 0; at < count; at++) {
        const struct ids tuple = tuples_get(tuples, order[at].id);
        new_ids[order[at].id] = tuples_intern(&sorted, tuple.at, tuple.count * sizeof *tuple.at);
    }
    tuples_free(tuples);
    *tuples = sorted;
    return new_ids;
}

void tuples_free(struct tuples *tuples)
{
    free(tuples->words.items);
    free(tuples->ends.items);
    hash_index_free(&tuples->index);
    *tuples = (struct tuples){0};
}
