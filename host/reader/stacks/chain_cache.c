#include "stacks/chain_cache.h"

enum { FEWEST_SLOTS = 1 << 8, CHEAP_SLOTS = 1 << 14, MOST_SLOTS = 1 << 20, GROWTH = 4, PATIENCE = 32 };

static void place(struct chain_cache *cache, struct chain_slot slot)
{
    size_t at = slot.low;
    while (cache->slots[at & cache->mask].occupant)
        at++;
    cache->slots[at & cache->mask] = slot;
    cache->count++;
}

static void make_room(struct chain_cache *cache)
{
    const size_t old_count = cache->slots ? cache->mask + 1 : 0;
    /* A larger table is slower to ask. Only a long recording makes up for that with few hits. */
    const bool is_long = ++cache->fillings > PATIENCE;
    const bool pays = old_count < CHEAP_SLOTS || cache->hits >= cache->count / (is_long ? 8 : 1);
    cache->count = cache->hits = 0;
    if (old_count >= MOST_SLOTS || !pays) {
        memset(cache->slots, 0, old_count * sizeof *cache->slots);
        return;
    }
    AUTO_FREE struct chain_slot *old = cache->slots;
    cache->mask = MAX(GROWTH * old_count, FEWEST_SLOTS) - 1;
    cache->slots = must_allocate_table(cache->mask + 1, sizeof *old);
    for (size_t at = 0; at < old_count; at++)
        if (old[at].occupant)
            place(cache, old[at]);
}

void chain_cache_add(struct chain_cache *cache, __uint128_t hash, uint32_t stack)
{
    if (!cache->slots || cache->count >= cache->mask / 2)
        make_room(cache);
    place(cache, (struct chain_slot){(uint64_t)hash, (uint32_t)(hash >> 64), stack + 1});
}

void chain_cache_free(struct chain_cache *cache)
{
    free(cache->slots);
    *cache = (struct chain_cache){0};
}
