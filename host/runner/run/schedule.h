/* Which interval follows which, as the times of the records go by. */
#ifndef PERFHOST_RUN_SCHEDULE_H
#define PERFHOST_RUN_SCHEDULE_H

#include "util/memory.h"

/* More empty intervals in a row than this become one, so that a wild time costs no more than any other. */
enum { MOST_EMPTY_INTERVALS = 1000, LEAPS_KEPT = 16 };

/* The numbers of intervals, without `end`. */
struct number_range {
    uint64_t first;
    uint64_t end;
};

/* Set `length` and `end` to that of an interval, and leave the rest zero. Times count from the first interval's start,
 * and are at most INT64_MAX. */
struct schedule {
    uint64_t length;
    /* The present interval, and the latest time in it. */
    uint64_t number;
    uint64_t start;
    uint64_t end;
    uint64_t latest;

    /* The latest empty intervals that became one. Records that go on in there show that a later time was wild. */
    struct number_range leaps[LEAPS_KEPT];
    size_t leap_count;
    /* What wild times have used up. */
    ARRAY(struct number_range) taken;
};

/* The leap that such a time takes back, or `leap_count`. */
size_t schedule_find_leap(const struct schedule *schedule, uint64_t time);

/* Whether a record of that time ends the present interval. One that is merely late belongs to it. */
static inline bool schedule_is_over(const struct schedule *schedule, uint64_t time)
{
    return time >= schedule->end ||
           (time < schedule->start && schedule_find_leap(schedule, time) < schedule->leap_count);
}

/* Moves to the next interval on the way to such a time. True if that stands for many empty ones. */
bool schedule_advance(struct schedule *schedule, uint64_t time);
void schedule_free(struct schedule *schedule);

#endif
