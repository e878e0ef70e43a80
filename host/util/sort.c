#include "util/sort.h"

enum { DIGIT_BITS = 9, DIGITS = 1 << DIGIT_BITS };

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

void sort_by_key(struct keyed *items, size_t count)
{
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
