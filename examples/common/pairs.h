/* A dictionary for pairs of ids. It is on hot paths, so the key lies in the slot: one cache miss, not three. */
#ifndef PERFHOST_EXAMPLES_PAIRS_H
#define PERFHOST_EXAMPLES_PAIRS_H

#include <perfhost/plugin.h>

struct pair_slot {
    uint32_t first;
    uint32_t second;
    /* 0 in a free slot. */
    uint32_t id_plus_one;
};

/* Zero is the empty dictionary. */
struct pairs {
    struct pair_slot *slots;
    size_t slot_count;
    /* The next new pair gets this id. */
    uint32_t count;
};

void pairs_grow(ph_host *host, struct pairs *pairs);
void pairs_clear(ph_host *host, struct pairs *pairs);

/* The slot that has the pair, or else the free one where it belongs. */
static inline struct pair_slot *pairs_slot(const struct pairs *pairs, uint32_t first, uint32_t second)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15ULL;
    const uint64_t mixed = ((uint64_t)first << 32 | second) * golden_ratio;
    for (size_t at = (mixed ^ mixed >> 32) * golden_ratio >> 32;; at++) {
        struct pair_slot *slot = &pairs->slots[at & (pairs->slot_count - 1)];
        if (!slot->id_plus_one || (slot->first == first && slot->second == second))
            return slot;
    }
}

/* The dense id of a pair, which is added if it is new. */
static inline uint32_t pairs_id(ph_host *host, struct pairs *pairs, uint32_t first, uint32_t second)
{
    if (pairs->count >= pairs->slot_count / 2)
        pairs_grow(host, pairs);
    struct pair_slot *slot = pairs_slot(pairs, first, second);
    if (!slot->id_plus_one)
        *slot = (struct pair_slot){first, second, ++pairs->count};
    return slot->id_plus_one - 1;
}

#endif
