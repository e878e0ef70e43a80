/* Stable sorts of ids in linear time, for tables on which qsort would take most of a run. [since 1.2]
 *
 * Each needs `spare`, which has room for as many items, and whose contents do not matter. */
#ifndef PERFHOST_SDK_SORTING_H
#define PERFHOST_SDK_SORTING_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct ph_keyed {
    uint64_t key;
    uint32_t id;
} ph_keyed;

enum { PH_SORT_DIGITS_ = 1 << 9, PH_SORT_FEW_ITEMS_ = 48 };

static inline void ph_distribute_(const ph_keyed *from, ph_keyed *to, size_t count, unsigned shift)
{
    size_t next[PH_SORT_DIGITS_] = {0};
    for (size_t at = 0; at < count; at++)
        next[(from[at].key >> shift) % PH_SORT_DIGITS_]++;
    for (size_t digit = 0, total = 0; digit < PH_SORT_DIGITS_; digit++) {
        const size_t size = next[digit];
        next[digit] = total;
        total += size;
    }
    for (size_t at = 0; at < count; at++)
        to[next[(from[at].key >> shift) % PH_SORT_DIGITS_]++] = from[at];
}

static inline void ph_sort_by_insertion_(ph_keyed *items, size_t count)
{
    for (size_t next = 1; next < count; next++) {
        const ph_keyed item = items[next];
        size_t at = next;
        for (; at && items[at - 1].key > item.key; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

static inline void ph_sort_by_key(ph_keyed *items, ph_keyed *spare, size_t count)
{
    if (count <= PH_SORT_FEW_ITEMS_) {
        ph_sort_by_insertion_(items, count);
        return;
    }
    int sorted = 1;
    uint64_t varying = 0;
    for (size_t at = 1; at < count; at++) {
        sorted &= items[at - 1].key <= items[at].key;
        varying |= items[at].key ^ items[0].key;
    }
    ph_keyed *from = items;
    while (varying && !sorted) {
        const unsigned shift = (unsigned)__builtin_ctzll(varying);
        ph_keyed *to = from == items ? spare : items;
        ph_distribute_(from, to, count, shift);
        from = to;
        varying &= ~((uint64_t)(PH_SORT_DIGITS_ - 1) << shift);
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
}

/* A word of the sequence that an id stands for; 0 past its end, and only there. */
typedef uint64_t (*ph_sequence_reader)(const void *context, uint32_t id, size_t at);

/* Where sequences that agree before `depth` first differ, or all end. */
static inline size_t ph_end_of_agreement_(const ph_keyed *items, size_t count, size_t depth, ph_sequence_reader word_at,
                                          const void *context)
{
    size_t end = SIZE_MAX;
    for (size_t other = 1; other < count && end > depth; other++) {
        size_t at = depth;
        for (uint64_t word;
             at < end && (word = word_at(context, items[0].id, at)) && word == word_at(context, items[other].id, at);)
            at++;
        end = at;
    }
    return end;
}

/* Sorts ids as a dictionary sorts their sequences. The key is then 1 where a sequence equals the one before, else 0. */
static inline void ph_sort_by_sequence(ph_keyed *items, ph_keyed *spare, uint32_t count, ph_sequence_reader word_at,
                                       const void *context)
{
    if (count == 1)
        items->key = 0;
    if (count < 2)
        return;
    /* A group whose sequences agree so far waits in its own part of `spare`. The first item there has the depth and the
     * size, and the second has the start of the next group that waits. */
    spare[0] = (ph_keyed){0, count};
    spare[1].id = count;
    for (uint32_t waiting = 0; waiting < count;) {
        const uint32_t first = waiting;
        const uint32_t size = spare[first].id;
        const size_t depth = ph_end_of_agreement_(items + first, size, (size_t)spare[first].key, word_at, context);
        waiting = spare[first + 1].id;
        for (uint32_t at = first; at < first + size; at++)
            items[at].key = word_at(context, items[at].id, depth);
        ph_sort_by_key(items + first, spare + first, size);
        for (uint32_t start = first, end; start < first + size; start = end) {
            const uint64_t word = items[start].key;
            for (end = start; end < first + size && items[end].key == word; end++)
                items[end].key = end > start;
            if (word && end - start > 1) {
                spare[start] = (ph_keyed){depth + 1, end - start};
                spare[start + 1].id = waiting;
                waiting = start;
            }
        }
    }
}

#endif
