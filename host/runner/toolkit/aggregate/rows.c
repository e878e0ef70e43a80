#include "toolkit/aggregate/rows.h"

/* Far past what 64 bits can show, and far enough from overflow for any number of single additions. */
#define LARGEST_SUM ((wide_sum)1 << 120)

struct rows rows_new(const struct columns *columns)
{
    return (struct rows){columns, sizeof(struct row) + columns->key_count * sizeof(uint64_t) +
                                      columns->measure_count * sizeof(struct statistics)};
}

void rows_free(struct rows *rows)
{
    for (uint32_t index = 0; index < rows->count; index++)
        for (uint32_t at = 0; at < rows->columns->measure_count; at++)
            free(row_statistics(rows, row_at(rows, index))[at].histogram);
    free(rows->bytes.items);
    hash_index_free(&rows->index);
}

struct row *rows_append(struct rows *rows, const uint64_t *key, uint64_t hash)
{
    hash_index_add(&rows->index, hash, rows->count);
    const size_t capacity = rows->bytes.capacity;
    ARRAY_RESERVE(&rows->bytes, (rows->count + 1) * rows->row_size);
    if (rows->bytes.capacity != capacity)
        memset(rows->recent, 0, sizeof rows->recent);
    struct row *row = memset(row_at(rows, rows->count++), 0, rows->row_size);
    memcpy(row->key, key, rows->columns->key_count * sizeof *key);
    return row;
}

static wide_sum bounded(wide_sum sum)
{
    return MAX(MIN(sum, LARGEST_SUM), -LARGEST_SUM);
}

void statistics_add_any(struct statistics *into, const struct measure *measure, const uint64_t *inputs)
{
    const uint64_t value = inputs[measure->input];
    const uint64_t ordered = measure->is_signed ? value ^ SIGN_BIT : value;
    statistics_extend(into, ordered, ordered, measure->companion == NO_INDEX ? 0 : inputs[measure->companion]);
    into->count = saturating_add(into->count, 1);
    into->sum += measure->is_signed ? (wide_sum)(int64_t)value : (wide_sum)value;
    if (measure->has_histogram)
        histogram_add(&into->histogram, value, 1);
}

void statistics_add_many(struct statistics *into, const struct measure *measure, const uint64_t *inputs, uint64_t times)
{
    struct measure without_histogram = *measure;
    without_histogram.has_histogram = false;
    struct statistics added = {0};
    statistics_add(&added, &without_histogram, inputs);
    if (!added.count)
        return;
    __int128_t product;
    const bool overflows = __builtin_mul_overflow(added.sum, (__int128_t)times, &product);
    added.sum = !overflows ? product : added.sum < 0 ? -LARGEST_SUM : LARGEST_SUM;
    added.count = times;
    statistics_merge(into, &added);
    if (measure->has_histogram)
        histogram_add(&into->histogram, inputs[measure->input], times);
}

void statistics_merge(struct statistics *into, const struct statistics *other)
{
    if (!other->count)
        return;
    statistics_extend(into, other->minimum, other->maximum, other->at_maximum);
    into->count = saturating_add(into->count, other->count);
    into->sum = bounded(into->sum + bounded(other->sum));
    histogram_merge(&into->histogram, other->histogram);
}
