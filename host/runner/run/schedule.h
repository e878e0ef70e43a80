/* Which interval follows which, as the times of the records go by. */
#ifndef PERFHOST_RUN_SCHEDULE_H
#define PERFHOST_RUN_SCHEDULE_H

#include "util/number_map.h"

/* More empty intervals in a row than this become one, so that a wild time costs no more than any other. */
enum { MOST_EMPTY_INTERVALS = 1000 };

/* Set `length` and `end` to that of an interval, and leave the rest zero. Times count from the first interval's start.
 */
struct schedule {
    uint64_t length;
    /* The present interval, and the latest time in it. */
    uint64_t number;
    uint64_t start;
    uint64_t end;
    uint64_t latest;

    /* The first of the empty intervals that became one, if the present interval is the next after those; otherwise 0.
     */
    uint64_t leapt_from;
    /* The numbers that wild times have used up. */
    struct number_map taken;
};

/* Whether a record of that time ends the present interval. One that is merely late belongs to it. */
static inline bool schedule_is_over(const struct schedule *schedule, uint64_t time)
{
    return (time >= schedule->end && schedule->end != UINT64_MAX) ||
           (schedule->leapt_from && time < schedule->start &&
            (schedule->start - time) / schedule->length >= MOST_EMPTY_INTERVALS);
}

/* Moves to the next interval on the way to such a time. True if that stands for many empty ones. */
bool schedule_advance(struct schedule *schedule, uint64_t time);
void schedule_free(struct schedule *schedule);

#endif
