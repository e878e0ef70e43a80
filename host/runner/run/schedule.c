#include "run/schedule.h"

/* Each is looked at for each interval. Past this, what follows a wild time is late. */
enum { MOST_TAKEN = 1000 };

static uint64_t start_of(const struct schedule *schedule, uint64_t number)
{
    uint64_t time;
    return __builtin_mul_overflow(number, schedule->length, &time) ? UINT64_MAX : time;
}

size_t schedule_find_leap(const struct schedule *schedule, uint64_t time)
{
    /* A record may be this late by itself. */
    const uint64_t latest = time / schedule->length + MOST_EMPTY_INTERVALS;
    for (size_t at = 0; at < schedule->leap_count && schedule->taken.count < MOST_TAKEN; at++)
        if (latest >= schedule->leaps[at].first && latest <= schedule->leaps[at].end)
            return at;
    return schedule->leap_count;
}

/* Returns the number after that of the leap. */
static uint64_t take_back_leaps(struct schedule *schedule, size_t first)
{
    for (uint64_t last = schedule->number; schedule->leap_count > first;) {
        const struct number_range leap = schedule->leaps[--schedule->leap_count];
        *ARRAY_PUSH(&schedule->taken) = (struct number_range){leap.end, last + 1};
        last = leap.first;
    }
    return schedule->leaps[first].first + 1;
}

static uint64_t first_unused(const struct schedule *schedule, uint64_t number)
{
    for (size_t at = 0; at < schedule->taken.count;) {
        const struct number_range taken = schedule->taken.items[at++];
        if (number >= taken.first && number < taken.end) {
            number = taken.end;
            at = 0;
        }
    }
    return number;
}

static void add_leap(struct schedule *schedule, struct number_range leap)
{
    if (schedule->leap_count == LEAPS_KEPT)
        memmove(schedule->leaps, schedule->leaps + 1, --schedule->leap_count * sizeof leap);
    schedule->leaps[schedule->leap_count++] = leap;
}

bool schedule_advance(struct schedule *schedule, uint64_t time)
{
    const uint64_t next =
        first_unused(schedule, time < schedule->start ? take_back_leaps(schedule, schedule_find_leap(schedule, time))
                                                      : schedule->end / schedule->length);
    const uint64_t wanted = time / schedule->length;
    const bool leaps = wanted > next + MOST_EMPTY_INTERVALS;
    if (leaps)
        add_leap(schedule, (struct number_range){next, wanted});
    schedule->number = next;
    schedule->start = schedule->latest = start_of(schedule, next);
    schedule->end = start_of(schedule, leaps ? wanted : next + 1);
    return leaps;
}

void schedule_free(struct schedule *schedule)
{
    free(schedule->taken.items);
}
