/* An aggregate's rows: a hash table from a key to its count and statistics. */
#ifndef PERFHOST_TOOLKIT_AGGREGATE_ROWS_H
#define PERFHOST_TOOLKIT_AGGREGATE_ROWS_H

#include "toolkit/aggregate/columns.h"
#include "toolkit/aggregate/histogram.h"
#include "util/hash.h"

/* Wide enough that a sum is cut to 64 bits only when it is read, so that the order of additions never shows. */
typedef __int128_t wide_sum __attribute__((aligned(8)));

/* The extremes of signed values have their sign bit flipped, so that they compare as unsigned. */
struct statistics {
    uint64_t count;
    wide_sum sum;
    uint64_t minimum;
    uint64_t maximum;
    uint64_t at_maximum;
    struct histogram *histogram;
};

#define SIGN_BIT (1ULL << 63)

/* The key is followed by a struct statistics for each measure. */
struct row {
    uint64_t count;
    uint64_t key[];
};

struct rows {
    const struct columns *columns;
    size_t row_size;
    uint32_t count;
    ARRAY(uint8_t) bytes;
    struct hash_index index;
};

struct rows rows_new(const struct columns *columns);
void rows_free(struct rows *rows);

/* A row moves when another is added. */
static inline struct row *row_at(const struct rows *rows, uint32_t index)
{
    return (struct row *)(rows->bytes.items + index * rows->row_size);
}

static inline struct statistics *row_statistics(const struct rows *rows, const struct row *row)
{
    return (struct statistics *)(row->key + rows->columns->key_count);
}

struct row *rows_append(struct rows *rows, const uint64_t *key, uint64_t hash);

/* It is added if it is new, and then has a count of 0. */
static inline __attribute__((always_inline)) struct row *rows_find(struct rows *rows, const uint64_t *key,
                                                                   uint32_t key_count)
{
    uint64_t hash = 0;
#pragma GCC unroll 3
    for (uint32_t part = 0; part < key_count; part++)
        hash ^= hash_pair(key[part], part);
    EACH_CANDIDATE(index, &rows->index, hash) {
        struct row *row = row_at(rows, index);
        uint64_t difference = 0;
#pragma GCC unroll 3
        for (uint32_t part = 0; part < key_count; part++)
            difference |= row->key[part] ^ key[part];
        if (LIKELY(!difference))
            return row;
    }
    return rows_append(rows, key, hash);
}

/* Of equal maxima, the smaller companion stays, whichever came first. */
static inline void statistics_extend(struct statistics *into, uint64_t minimum, uint64_t maximum, uint64_t at_maximum)
{
    if (UNLIKELY(maximum >= into->maximum) &&
        (!into->count || maximum > into->maximum || at_maximum < into->at_maximum)) {
        into->maximum = maximum;
        into->at_maximum = at_maximum;
    }
    if (UNLIKELY(minimum < into->minimum) || !into->count)
        into->minimum = minimum;
}

static inline void statistics_add(struct statistics *into, const struct measure *measure, const uint64_t *inputs)
{
    const uint64_t value = inputs[measure->input];
    if (value == PH_NO_VALUE)
        return;
    const uint64_t ordered = measure->is_signed ? value ^ SIGN_BIT : value;
    statistics_extend(into, ordered, ordered, measure->companion == NO_INDEX ? 0 : inputs[measure->companion]);
    into->count = saturating_add(into->count, 1);
    into->sum += measure->is_signed ? (wide_sum)(int64_t)value : (wide_sum)value;
    if (measure->has_histogram)
        histogram_add(&into->histogram, value, 1);
}

/* As that many calls of `statistics_add`, at least one. */
void statistics_add_many(struct statistics *into, const struct measure *measure, const uint64_t *inputs,
                         uint64_t times);
void statistics_merge(struct statistics *into, const struct statistics *other);

#endif
