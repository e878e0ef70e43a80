/* Interned arrays of ids: each distinct one has a dense id of its own. Zero is the empty table. */
#ifndef PERFHOST_UTIL_TUPLES_H
#define PERFHOST_UTIL_TUPLES_H

#include "util/hash.h"
#include "util/memory.h"

struct ids {
    const uint32_t *at;
    size_t count;
};

typedef ARRAY(uint32_t) id_array;

struct tuples {
    id_array words;
    ARRAY(size_t) ends;
    struct hash_index index;
};

static inline uint32_t tuples_count(const struct tuples *tuples)
{
    return (uint32_t)tuples->ends.count;
}

/* It is valid until a tuple is next added. */
static inline struct ids tuples_get(const struct tuples *tuples, uint32_t id)
{
    // NOLINTNEXTLINE(clang-analyzer-core.*): a known id has its row.
    const size_t start = id ? tuples->ends.items[id - 1] : 0;
    // NOLINTNEXTLINE(clang-analyzer-core.*): a known id has its row.
    return (struct ids){tuples->words.items + start, tuples->ends.items[id] - start};
}

/* `words` has at least one, and does not point into the table. A struct of 32-bit members serves as well. */
uint32_t tuples_intern(struct tuples *tuples, const void *words, size_t size);
/* Renumbers the tuples in the order of their words, which may have been changed in place, and joins equal ones.
 * Returns the new id of each old one, for the caller to free. */
uint32_t *tuples_sort(struct tuples *tuples);
void tuples_free(struct tuples *tuples);

/* How many ids the two have in common at their start. */
static inline size_t ids_shared(struct ids a, struct ids b)
{
    size_t shared = 0;
    while (shared < a.count && shared < b.count && a.at[shared] == b.at[shared])
        shared++;
    return shared;
}

#endif
