/* The textbook's heap with bottom-up deletion. Its shape decides the order of steps that have the same time, and two
 * rules make that order perf's: a turn never rises above an equal one, and of two equal children the right one rises.
 */
#include "itrace/pt/turns.h"

/* Positions count from 1, so that the parent of each is its half. */
static struct turn *turn_at(turn_heap *turns, size_t position)
{
    return &turns->items[position - 1];
}

static void exchange_with_parent(turn_heap *turns, size_t position)
{
    const struct turn child = *turn_at(turns, position);
    *turn_at(turns, position) = *turn_at(turns, position / 2);
    *turn_at(turns, position / 2) = child;
}

static void rise(turn_heap *turns, size_t position)
{
    for (; position > 1 && turn_at(turns, position)->time < turn_at(turns, position / 2)->time; position /= 2)
        exchange_with_parent(turns, position);
}

void turns_add(turn_heap *turns, struct turn turn)
{
    *ARRAY_PUSH(turns) = turn;
    rise(turns, turns->count);
}

struct track *turns_take_first(turn_heap *turns)
{
    struct track *first = turn_at(turns, 1)->track;
    size_t position = 1;
    while (2 * position <= turns->count) {
        position *= 2;
        position += position < turns->count && turn_at(turns, position + 1)->time <= turn_at(turns, position)->time;
        exchange_with_parent(turns, position);
    }
    *turn_at(turns, position) = *turn_at(turns, turns->count);
    if (position <= --turns->count)
        rise(turns, position);
    return first;
}
