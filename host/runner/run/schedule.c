#include "run/schedule.h"

static uint64_t start_of(const struct schedule *schedule, uint64_t number)
{
    uint64_t time;
    return __builtin_mul_overflow(number, schedule->length, &time) ? UINT64_MAX : time;
}

bool schedule_advance(struct schedule *schedule, uint64_t time)
{
    uint64_t next = schedule->end / schedule->length;
    const bool has_leapt = next - schedule->number > MOST_EMPTY_INTERVALS;
    /* The records go on where they were, so the time that led here was wild. */
    if (time < schedule->start) {
        number_map_set(&schedule->taken, schedule->number, 0);
        next = schedule->leapt_from + 1;
    }
    while (number_map_get(&schedule->taken, next) != NO_ID)
        next++;
    const uint64_t wanted = time / schedule->length;
    const bool leaps = wanted > next && wanted - next > MOST_EMPTY_INTERVALS;
    schedule->leapt_from = has_leapt ? schedule->number : 0;
    schedule->number = next;
    schedule->start = schedule->latest = start_of(schedule, next);
    schedule->end = start_of(schedule, leaps ? wanted : saturating_add(next, 1));
    return leaps;
}

void schedule_free(struct schedule *schedule)
{
    number_map_free(&schedule->taken);
}
