#include "toolkit/aggregate/histogram.h"

enum { FIRST_SLOT_COUNT = 4, MILLION = 1000 * 1000 };

static struct histogram *grown(struct histogram *old)
{
    const uint32_t slot_count = old ? 2 * (old->mask + 1) : FIRST_SLOT_COUNT;
    struct histogram *histogram = must_allocate(1, sizeof *histogram + slot_count * sizeof(struct bucket));
    *histogram = (struct histogram){slot_count - 1, old ? old->used : 0};
    for (uint32_t at = 0; old && at <= old->mask; at++)
        if (old->slots[at].count)
            *histogram_slot(histogram, old->slots[at].largest) = old->slots[at];
    free(old);
    return histogram;
}

static NEVER_INLINE void add_bucket(struct histogram **histogram, uint64_t value, uint64_t count)
{
    if (UNLIKELY(!*histogram || (*histogram)->used > (*histogram)->mask / 2))
        *histogram = grown(*histogram);
    (*histogram)->used++;
    *histogram_slot(*histogram, value) = (struct bucket){value, count};
}

void histogram_add(struct histogram **histogram, uint64_t value, uint64_t count)
{
    struct bucket *slot = *histogram ? histogram_slot(*histogram, value) : NULL;
    if (LIKELY(slot && slot->count))
        *slot = (struct bucket){MAX(slot->largest, value), saturating_add(slot->count, count)};
    else
        add_bucket(histogram, value, count);
}

void histogram_merge(struct histogram **histogram, const struct histogram *other)
{
    for (uint32_t at = 0; other && at <= other->mask; at++)
        if (other->slots[at].count)
            histogram_add(histogram, other->slots[at].largest, other->slots[at].count);
}

static int smallest_first(const void *left, const void *right)
{
    const struct bucket *a = left;
    const struct bucket *b = right;
    return (a->largest > b->largest) - (a->largest < b->largest);
}

struct bucket *histogram_sorted(const struct histogram *histogram, size_t *count)
{
    struct bucket *buckets = must_allocate(histogram ? histogram->used : 0, sizeof *buckets);
    *count = 0;
    for (uint32_t at = 0; histogram && at <= histogram->mask; at++)
        if (histogram->slots[at].count)
            buckets[(*count)++] = histogram->slots[at];
    qsort(buckets, *count, sizeof *buckets, smallest_first);
    return buckets;
}

uint64_t histogram_percentile(const struct histogram *histogram, double percentile)
{
    size_t count;
    AUTO_FREE struct bucket *buckets = histogram_sorted(histogram, &count);
    __uint128_t total = 0;
    for (size_t at = 0; at < count; at++)
        total += buckets[at].count;
    /* In whole millionths, since 99.9 has no exact double. */
    const __uint128_t millionths = (uint64_t)(percentile * MILLION * 2 / 100 + 1) / 2;
    const __uint128_t rank = (total * millionths + MILLION - 1) / MILLION;
    __uint128_t seen = 0;
    for (size_t at = 0; at < count; at++)
        if ((seen += buckets[at].count) >= rank)
            return buckets[at].largest;
    return 0;
}
