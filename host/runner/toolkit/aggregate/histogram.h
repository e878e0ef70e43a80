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

/* `count` is not 0. */
void histogram_add(struct histogram **histogram, uint64_t value, uint64_t count);
void histogram_merge(struct histogram **histogram, const struct histogram *other);

/* The buckets, smallest first. The caller frees them. */
struct bucket *histogram_sorted(const struct histogram *histogram, size_t *count);
/* The largest value of the bucket that holds the percentile, by nearest rank. 0 for an empty histogram. */
uint64_t histogram_percentile(const struct histogram *histogram, double percentile);

#endif
