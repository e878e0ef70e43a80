/* From a raw call chain to its stack. A chain is known by 96 bits of its hash, so a hit costs one cache line and no
 * comparison of addresses. The odds of one false hit in a billion distinct chains are below one in 10^13. */
#ifndef PERFHOST_STACKS_CHAIN_CACHE_H
#define PERFHOST_STACKS_CHAIN_CACHE_H

#include "util/hash.h"

struct chain_slot {
    uint64_t low;
    uint32_t high;
    /* The stack's id plus one, so that zero is a free slot. */
    uint32_t occupant;
};

/* Zero is the empty cache. When it is full it grows, but forgets everything if it is at its limit or is seldom hit. */
struct chain_cache {
    struct chain_slot *slots;
    size_t mask;
    size_t count;
    /* Since it was last full. */
    size_t hits;
    /* How often it has been full. */
    size_t fillings;
};

/* NO_ID for a chain that it does not have. */
static inline uint32_t chain_cache_get(struct chain_cache *cache, __uint128_t hash)
{
    if (!cache->slots)
        return NO_ID;
    for (size_t at = (size_t)hash;; at++) {
        const struct chain_slot *slot = &cache->slots[at & cache->mask];
        if (!slot->occupant)
            return NO_ID;
        if (slot->low == (uint64_t)hash && slot->high == (uint32_t)(hash >> 64)) {
            cache->hits++;
            return slot->occupant - 1;
        }
    }
}

void chain_cache_add(struct chain_cache *cache, __uint128_t hash, uint32_t stack);
void chain_cache_free(struct chain_cache *cache);

#endif
