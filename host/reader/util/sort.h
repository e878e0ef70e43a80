/* A stable sort of ids by 64-bit keys, in linear time. */
#ifndef PERFHOST_UTIL_SORT_H
#define PERFHOST_UTIL_SORT_H

#include "util/memory.h"

struct keyed {
    uint64_t key;
    uint32_t id;
};

void sort_by_key(struct keyed *items, size_t count);

/* How many of `count` sorted items, each of which begins with a 64-bit key, have a key of at most `key`. */
static inline size_t count_up_to(const void *items, size_t count, size_t item_size, uint64_t key)
{
    const char *const bytes = items;
    size_t low = 0;
    /* A branch would be mispredicted every other time, so both next steps are fetched instead. */
    for (; count > 1; count -= count / 2) {
        const size_t middle = low + count / 2;
        __builtin_prefetch(bytes + (low + count / 4) * item_size);
        __builtin_prefetch(bytes + (middle + count / 4) * item_size);
        low = *(const uint64_t *)(bytes + middle * item_size) <= key ? middle : low;
    }
    return low + (count && *(const uint64_t *)(bytes + low * item_size) <= key);
}

#endif
