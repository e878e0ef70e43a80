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
    size_t low = 0;
    while (low < count) {
        const size_t middle = low + (count - low) / 2;
        if (*(const uint64_t *)((const char *)items + middle * item_size) <= key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

#endif
