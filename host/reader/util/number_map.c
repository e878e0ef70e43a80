#include "util/number_map.h"

enum { FIRST_SLOT_COUNT = 32 };

static void grow(struct number_map *map)
{
    const size_t old_count = map->slots ? map->mask + 1 : 0;
    AUTO_FREE struct number_slot *old = map->slots;
    map->mask = MAX(2 * old_count, FIRST_SLOT_COUNT) - 1;
    map->slots = must_allocate_table(map->mask + 1, sizeof *old);
    for (size_t at = 0; at < old_count; at++)
        if (old[at].occupant)
            *number_map_slot(map, old[at].key) = old[at];
}

void number_map_set(struct number_map *map, uint64_t key, uint32_t id)
{
    if (!map->slots || map->count >= map->mask / 2)
        grow(map);
    struct number_slot *slot = number_map_slot(map, key);
    map->count += !slot->occupant;
    *slot = (struct number_slot){key, id + 1};
}

void number_map_add_words(struct number_map *map, const void *bytes, size_t size)
{
    uint32_t word;
    for (size_t at = 0; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, (const char *)bytes + at, sizeof word);
        number_map_set(map, word, 0);
    }
}

void number_map_free(struct number_map *map)
{
    free(map->slots);
    *map = (struct number_map){0};
}

uint64_t latest_values_exchange(struct latest_values *latest, uint64_t key, uint64_t value)
{
    uint32_t index = number_map_get(&latest->index, key);
    if (index == NO_ID)
        number_map_set(&latest->index, key, index = (uint32_t)latest->values.count);
    uint64_t *stored = ARRAY_REACH(&latest->values, index);
    const uint64_t previous = *stored;
    *stored = value;
    return previous;
}

void latest_values_free(struct latest_values *latest)
{
    number_map_free(&latest->index);
    free(latest->values.items);
}
