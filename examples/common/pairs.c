/* The slow path of the dictionary for pairs of ids. */
#include "pairs.h"

enum { FIRST_SLOT_COUNT = 64 };

void pairs_grow(ph_host *host, struct pairs *pairs)
{
    const struct pairs old = *pairs;
    pairs->slot_count = old.slot_count ? 2 * old.slot_count : FIRST_SLOT_COUNT;
    pairs->slots = host->resize(host, NULL, pairs->slot_count * sizeof *pairs->slots);
    for (size_t at = 0; at < old.slot_count; at++)
        if (old.slots[at].id_plus_one)
            *pairs_slot(pairs, old.slots[at].first, old.slots[at].second) = old.slots[at];
    host->resize(host, old.slots, 0);
}

void pairs_clear(ph_host *host, struct pairs *pairs)
{
    host->resize(host, pairs->slots, 0);
    *pairs = (struct pairs){0};
}
