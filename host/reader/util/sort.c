#include "util/sort.h"

enum { DIGIT_BITS = 9, DIGITS = 1 << DIGIT_BITS, FEW_ITEMS = 48 };

static void distribute(const struct keyed *from, struct keyed *to, size_t count, unsigned shift)
{
    size_t next[DIGITS] = {0};
    for (size_t at = 0; at < count; at++)
        next[(from[at].key >> shift) % DIGITS]++;
    for (size_t digit = 0, total = 0; digit < DIGITS; digit++) {
        const size_t size = next[digit];
        next[digit] = total;
        total += size;
    }
    for (size_t at = 0; at < count; at++)
        to[next[(from[at].key >> shift) % DIGITS]++] = from[at];
}

static void sort_by_insertion(struct keyed *items, size_t count)
{
    for (size_t next = 1; next < count; next++) {
        const struct keyed item = items[next];
        size_t at = next;
        for (; at && items[at - 1].key > item.key; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

void sort_by_key(struct keyed *items, size_t count)
{
    if (count <= FEW_ITEMS) {
        sort_by_insertion(items, count);
        return;
    }
    bool sorted = true;
    uint64_t varying = 0;
    for (size_t at = 1; at < count; at++) {
        sorted &= items[at - 1].key <= items[at].key;
        varying |= items[at].key ^ items[0].key;
    }
    if (sorted)
        return;

    AUTO_FREE struct keyed *spare = must_resize(NULL, count, sizeof *spare);
    struct keyed *from = items;
    while (varying) {
        const unsigned shift = (unsigned)__builtin_ctzll(varying);
        struct keyed *to = from == items ? spare : items;
        distribute(from, to, count, shift);
        from = to;
        varying &= ~((uint64_t)(DIGITS - 1) << shift);
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
}

/* Items whose sequences agree before `depth`. */
struct group {
    struct keyed *items;
    size_t count;
    size_t depth;
};

/* Where the sequences first differ, or all end. */
static size_t end_of_agreement(struct group group, sequence_reader word_at, const void *context)
{
    size_t end = SIZE_MAX;
    for (size_t other = 1; other < group.count && end > group.depth; other++) {
        size_t at = group.depth;
        for (uint64_t word; at < end && (word = word_at(context, group.items[0].id, at)) &&
                            word == word_at(context, group.items[other].id, at);)
            at++;
        end = at;
    }
    return end;
}

void sort_by_sequence(struct keyed *items, size_t count, sequence_reader word_at, const void *context)
{
    ARRAY(struct group) waiting = {0};
    if (count > 1)
        *ARRAY_PUSH(&waiting) = (struct group){items, count, 0};
    else if (count)
        items->key = 0;
    while (waiting.count) {
        const struct group group = waiting.items[--waiting.count];
        const size_t depth = end_of_agreement(group, word_at, context);
        for (size_t at = 0; at < group.count; at++)
            group.items[at].key = word_at(context, group.items[at].id, depth);
        sort_by_key(group.items, group.count);
        for (size_t start = 0, end; start < group.count; start = end) {
            const uint64_t word = group.items[start].key;
            for (end = start; end < group.count && group.items[end].key == word; end++)
                group.items[end].key = end > start;
            if (word && end - start > 1)
                *ARRAY_PUSH(&waiting) = (struct group){group.items + start, end - start, depth + 1};
        }
    }
    free(waiting.items);
}
