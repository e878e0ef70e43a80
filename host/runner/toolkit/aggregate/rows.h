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
    /* `at_maximum` equals PH_NO_VALUE, and is a number. */
    bool at_maximum_is_exact;
};

/* The key is followed by a struct statistics for each measure. */
struct row {
    uint64_t count;
    /* A bit for each part of the key that equals PH_NO_VALUE, and is a number. */
    uint64_t exact;
    uint64_t key[];
};

enum { RECENT_ROW_BITS = 8 };

struct rows {
    const struct columns *columns;
    size_t row_size;
    uint32_t count;
    ARRAY(uint8_t) bytes;
    struct hash_index index;
    /* Rows that were found lately, or NULL. None has an exact part. */
    struct row *recent[1 << RECENT_ROW_BITS];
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

static ALWAYS_INLINE bool row_has_key(const struct row *row, const uint64_t *key, uint32_t key_count)
{
    uint64_t difference = 0;
#pragma GCC unroll 3
    for (uint32_t part = 0; part < key_count; part++)
        difference |= row->key[part] ^ key[part];
    return !difference;
}

static ALWAYS_INLINE uint64_t hash_of_key(const uint64_t *key, uint32_t key_count)
{
    /* The products do not wait for each other. */
    uint64_t hash = 0;
#pragma GCC unroll 3
    for (uint32_t part = 0; part < key_count; part++)
        hash += key[part] * (0x9e3779b97f4a7c15ULL + part * 0xd6e8feb86659fd94ULL);
    return hash;
}

/* For a key without an exact part. NULL if it is new. */
static ALWAYS_INLINE struct row *rows_look_up(struct rows *rows, const uint64_t *key, uint32_t key_count)
{
    const uint64_t hash = hash_of_key(key, key_count);
    struct row **recent = &rows->recent[hash >> (64 - RECENT_ROW_BITS)];
    if (LIKELY(*recent && row_has_key(*recent, key, key_count)))
        return *recent;
    EACH_CANDIDATE(index, &rows->index, hash_pair(hash, 0)) {
        if (LIKELY(row_has_key(row_at(rows, index), key, key_count) && !row_at(rows, index)->exact))
            return *recent = row_at(rows, index);
    }
    return NULL;
}

/* It is added if it is new, and then has a count of 0. */
struct row *rows_find(struct rows *rows, const uint64_t *key, uint64_t exact);

/* What one call adds. */
struct addition {
    const uint64_t *inputs;
    /* A bit for each input that equals PH_NO_VALUE, and is a number. */
    uint64_t exact;
    /* At least 1. */
    uint64_t times;
};

/* Adds a value that is not missing, once. False, with nothing done, unless it is of the usual kind. */
static ALWAYS_INLINE bool statistics_add_quickly(struct statistics *into, const struct measure *measure, uint64_t value)
{
    /* Nearly every value lies between the extremes so far. Before the first, those are rightly 0 for a 0. */
    if (UNLIKELY(!measure->is_plain || value > into->maximum || value < into->minimum || into->count == UINT64_MAX ||
                 (measure->has_histogram && !histogram_add_quickly(into->histogram, value))))
        return false;
    into->count++;
    into->sum += value;
    return true;
}

void statistics_add(struct statistics *into, const struct measure *measure, const struct addition *addition);
void statistics_merge(struct statistics *into, const struct statistics *other);

#endif
