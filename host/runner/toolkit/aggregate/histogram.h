/* Counts of values that agree in their nine leading bits, for percentiles in bounded memory. */
#ifndef PERFHOST_TOOLKIT_AGGREGATE_HISTOGRAM_H
#define PERFHOST_TOOLKIT_AGGREGATE_HISTOGRAM_H

#include "util/memory.h"

/* Its values are at most 1/256 below `largest`. A free slot has a count of 0. */
struct bucket {
    uint64_t largest;
    uint64_t count;
};

/* A hash table of buckets, so that a row with few values stays small. NULL is the empty histogram; free it with free.
 */
struct histogram {
    uint32_t mask;
    uint32_t used;
    struct bucket slots[];
};

/* So the values below 512 are counted exactly. */
enum { LEADING_BITS = 9 };

/* The bucket of a value, or else a free slot. */
static inline struct bucket *histogram_slot(struct histogram *histogram, uint64_t value)
{
    const unsigned dropped = 64 - LEADING_BITS - (unsigned)__builtin_clzll(value | 1U << (LEADING_BITS - 1));
    const uint32_t golden_ratio = 0x9e3779b1;
    /* The buckets have consecutive numbers, which the top bits of this product spread with hardly a collision. */
    const uint32_t hash = ((dropped << (LEADING_BITS - 1)) + (uint32_t)(value >> dropped)) * golden_ratio;
    for (uint32_t at = (uint32_t)(hash * (histogram->mask + 1ULL) >> 32);; at++) {
        struct bucket *slot = &histogram->slots[at & histogram->mask];
        if (slot->largest >> dropped == value >> dropped || !slot->count)
            return slot;
    }
}

/* Counts a value once. False, with nothing done, if that takes more than raising a count. */
static inline bool histogram_add_quickly(struct histogram *histogram, uint64_t value)
{
    struct bucket *slot = histogram ? histogram_slot(histogram, value) : NULL;
    if (UNLIKELY(!slot || slot->count - 1 >= UINT64_MAX - 1))
        return false;
    *slot = (struct bucket){MAX(slot->largest, value), slot->count + 1};
    return true;
}

/* `count` is not 0. */
void histogram_add(struct histogram **histogram, uint64_t value, uint64_t count);
void histogram_merge(struct histogram **histogram, const struct histogram *other);

/* The buckets, smallest first. The caller frees them. */
struct bucket *histogram_sorted(const struct histogram *histogram, size_t *count);
/* The largest value of the bucket that holds the percentile, by nearest rank. 0 for an empty histogram. */
uint64_t histogram_percentile(const struct histogram *histogram, double percentile);

#endif
