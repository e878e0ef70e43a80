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

static struct row *append_row(struct rows *rows, const uint64_t *key, uint64_t exact, uint64_t hash)
{
    hash_index_add(&rows->index, hash, rows->count);
    const size_t capacity = rows->bytes.capacity;
    ARRAY_RESERVE(&rows->bytes, (rows->count + 1) * rows->row_size);
    if (rows->bytes.capacity != capacity)
        memset(rows->recent, 0, sizeof rows->recent);
    struct row *row = memset(row_at(rows, rows->count++), 0, rows->row_size);
    row->exact = exact;
    memcpy(row->key, key, rows->columns->key_count * sizeof *key);
    return row;
}

struct row *rows_find(struct rows *rows, const uint64_t *key, uint64_t exact)
{
    const uint32_t key_count = rows->columns->key_count;
    const uint64_t hash = hash_pair(hash_of_key(key, key_count), 0);
    EACH_CANDIDATE(index, &rows->index, hash) {
        if (row_has_key(row_at(rows, index), key, key_count) && row_at(rows, index)->exact == exact)
            return row_at(rows, index);
    }
    return append_row(rows, key, exact, hash);
}

static wide_sum bounded(wide_sum sum)
{
    return MAX(MIN(sum, LARGEST_SUM), -LARGEST_SUM);
}

/* Of equal maxima, the smaller companion stays, whichever came first. */
static inline bool has_new_maximum(const struct statistics *into, const struct statistics *other)
{
    if (!into->count || other->maximum != into->maximum)
        return !into->count || other->maximum > into->maximum;
    return other->at_maximum < into->at_maximum ||
           (other->at_maximum == into->at_maximum && other->at_maximum_is_exact);
}

static ALWAYS_INLINE void merge_numbers(struct statistics *into, const struct statistics *other)
{
    if (has_new_maximum(into, other)) {
        into->maximum = other->maximum;
        into->at_maximum = other->at_maximum;
        into->at_maximum_is_exact = other->at_maximum_is_exact;
    }
    if (other->minimum < into->minimum || !into->count)
        into->minimum = other->minimum;
    into->count = saturating_add(into->count, other->count);
    into->sum += other->sum;
}

/* The number of bounds up to the value, whose sign bit is flipped as theirs must be. */
static uint32_t bucket_of(const struct measure *measure, uint64_t ordered, uint64_t flip)
{
    uint32_t low = 0;
    for (uint32_t high = measure->bound_count; low < high;) {
        const uint32_t middle = (low + high) / 2;
        if ((measure->bounds[middle] ^ flip) <= ordered)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static wide_sum bounded_product(wide_sum value, uint64_t times)
{
    __int128_t product;
    if (__builtin_mul_overflow(value, (__int128_t)times, &product))
        return value < 0 ? -LARGEST_SUM : LARGEST_SUM;
    return bounded(product);
}

void statistics_add(struct statistics *into, const struct measure *measure, const struct addition *addition)
{
    const uint64_t value = addition->inputs[measure->input];
    if (value == PH_NO_VALUE && !(addition->exact >> measure->input & 1))
        return;
    const uint64_t flip = measure->is_signed ? SIGN_BIT : 0;
    struct statistics added = {addition->times, measure->is_signed ? (wide_sum)(int64_t)value : (wide_sum)value,
                               value ^ flip, value ^ flip};
    if (measure->companion != NO_INDEX) {
        added.at_maximum = addition->inputs[measure->companion];
        added.at_maximum_is_exact = addition->exact >> measure->companion & 1;
    }
    if (UNLIKELY(addition->times > 1)) {
        added.sum = bounded_product(added.sum, addition->times);
        statistics_merge(into, &added);
    } else {
        merge_numbers(into, &added);
    }
    if (measure->has_histogram)
        histogram_add(&into->histogram, measure->has_buckets ? bucket_of(measure, value ^ flip, flip) : value,
                      addition->times);
}

void statistics_merge(struct statistics *into, const struct statistics *other)
{
    if (!other->count)
        return;
    struct statistics within_bounds = *other;
    within_bounds.sum = bounded(other->sum);
    merge_numbers(into, &within_bounds);
    into->sum = bounded(into->sum);
    histogram_merge(&into->histogram, other->histogram);
}
