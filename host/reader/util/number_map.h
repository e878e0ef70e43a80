/* A map from 64-bit numbers to ids. Zero is the empty map. */
#ifndef PERFHOST_UTIL_NUMBER_MAP_H
#define PERFHOST_UTIL_NUMBER_MAP_H

#include "util/hash.h"

struct number_slot {
    uint64_t key;
    /* The id plus one, so that zero is a free slot. */
    uint32_t occupant;
};

struct number_map {
    struct number_slot *slots;
    size_t mask;
    size_t count;
};

static inline struct number_slot *number_map_slot(const struct number_map *map, uint64_t key)
{
    for (size_t at = hash_pair(key, 0);; at++) {
        struct number_slot *slot = &map->slots[at & map->mask];
        if (slot->key == key || !slot->occupant)
            return slot;
    }
}

/* NO_ID for a key that is absent. */
static inline uint32_t number_map_get(const struct number_map *map, uint64_t key)
{
    return map->slots ? number_map_slot(map, key)->occupant - 1 : NO_ID;
}

/* `id` is not NO_ID. */
void number_map_set(struct number_map *map, uint64_t key, uint32_t id);
/* For a map that serves as a set: adds each whole 32-bit word. */
void number_map_add_words(struct number_map *map, const void *bytes, size_t size);
void number_map_free(struct number_map *map);

/* The latest value for each key. Zero is the empty table. */
struct latest_values {
    struct number_map index;
    ARRAY(uint64_t) values;
};

/* Stores `value` and returns the one before it, or 0 for a new key. */
uint64_t latest_values_exchange(struct latest_values *latest, uint64_t key, uint64_t value);
void latest_values_free(struct latest_values *latest);

#endif
