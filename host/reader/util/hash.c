#include "util/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FIRST_SLOT_COUNT = 32, SMALL_SLOT_COUNT = 4096 };

uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes, size, seed);
}

__uint128_t hash_bytes_wide(const void *bytes, size_t size, uint64_t seed)
{
    const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes, size, seed);
    return (__uint128_t)hash.high64 << 64 | hash.low64;
}

static void place(struct hash_index *index, struct hash_slot slot)
{
    uint32_t at = slot.hash;
    while (index->slots[at & index->mask].occupant)
        at++;
    index->slots[at & index->mask] = slot;
}

static void grow(struct hash_index *index)
{
    const size_t old_count = index->slots ? (size_t)index->mask + 1 : 0;
    const size_t new_count = MAX(2 * old_count, FIRST_SLOT_COUNT);
    if (new_count > UINT32_MAX)
        out_of_memory();
    AUTO_FREE struct hash_slot *old = index->slots;
    index->slots = must_allocate_table(new_count, sizeof *old);
    index->mask = (uint32_t)new_count - 1;
    for (size_t at = 0; at < old_count; at++)
        if (old[at].occupant)
            place(index, old[at]);
}

void hash_index_add(struct hash_index *index, uint64_t hash, uint32_t id)
{
    /* A small index costs little to keep sparse, and then nearly every search ends at its first slot. */
    const uint32_t room = index->mask < SMALL_SLOT_COUNT ? index->mask / 4 : index->mask - index->mask / 4;
    if (!index->slots || index->count >= room)
        grow(index);
    place(index, (struct hash_slot){(uint32_t)hash, id + 1});
    index->count++;
}

void hash_index_free(struct hash_index *index)
{
    free(index->slots);
    *index = (struct hash_index){0};
}
