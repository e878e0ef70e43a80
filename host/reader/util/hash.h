/* Hash functions, and an index from hashes to the ids of things that the caller stores. */
#ifndef PERFHOST_UTIL_HASH_H
#define PERFHOST_UTIL_HASH_H

#include "util/memory.h"

/* XXH3, whose values are the same on every machine. */
uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed);

/* Wide enough to stand for the bytes themselves. */
__uint128_t hash_bytes_wide(const void *bytes, size_t size, uint64_t seed);

static inline uint64_t hash_pair(uint64_t a, uint64_t b)
{
    const __uint128_t product = (__uint128_t)(a ^ 0x9e3779b97f4a7c15ULL) * (b ^ 0xd1b54a32d192ed03ULL);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

#define NO_ID UINT32_MAX

struct hash_slot {
    uint32_t hash;
    /* The id plus one, so that zero is a free slot. */
    uint32_t occupant;
};

/* Zero is the empty index. */
struct hash_index {
    struct hash_slot *slots;
    uint32_t mask;
    uint32_t count;
};

/* The next id stored under `hash`, or NO_ID. `*step` starts at 0. */
static inline uint32_t hash_index_next(const struct hash_index *index, uint64_t hash, uint32_t *step)
{
    if (!index->slots)
        return NO_ID;
    for (;;) {
        const struct hash_slot slot = index->slots[((uint32_t)hash + (*step)++) & index->mask];
        if (!slot.occupant || slot.hash == (uint32_t)hash)
            return slot.occupant - 1;
    }
}

static inline void hash_index_prefetch(const struct hash_index *index, uint64_t hash)
{
    if (index->slots)
        __builtin_prefetch(&index->slots[(uint32_t)hash & index->mask]);
}

/* A loop over the ids that may be the one sought; the body compares the keys. */
#define EACH_CANDIDATE(id, index, hash) \
    for (uint32_t step_ = 0, id; ((id) = hash_index_next(index, hash, &step_)) != NO_ID;)

void hash_index_add(struct hash_index *index, uint64_t hash, uint32_t id);
void hash_index_free(struct hash_index *index);

#endif
