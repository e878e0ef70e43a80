/* The value of --time: spans on the recording's clock, from its start, or in percent of the recording. */
#ifndef PERFHOST_FILTER_TIME_RANGES_H
#define PERFHOST_FILTER_TIME_RANGES_H

#include "util/error.h"
#include "util/memory.h"

#define NANOSECONDS_PER_SECOND UINT64_C(1000000000)

/* Both ends are inside the range. */
struct time_range {
    uint64_t start;
    uint64_t end;
    /* For a range in percent: its ends as fractions of the recording. */
    double start_share;
    double end_share;
};

/* Zero has no range. */
struct time_ranges {
    ARRAY(struct time_range) list;
    bool in_percent;
    /* Its times were written with a plus. */
    bool from_start;
};

/* Free the ranges whatever the result. */
MUST_USE struct error *time_ranges_parse(struct time_ranges *ranges, const char *text);
void time_ranges_free(struct time_ranges *ranges);

/* Lays ranges in percent over the span from `first` to `last`, and makes ranges in seconds count from `first`. */
void time_ranges_anchor(struct time_ranges *ranges, uint64_t first, uint64_t last);
/* The nanoseconds from `start` to `end` that lie in a range. */
uint64_t time_ranges_overlap(const struct time_ranges *ranges, uint64_t start, uint64_t end);

static inline bool time_ranges_contain(const struct time_ranges *ranges, uint64_t time)
{
    for (size_t i = 0; i < ranges->list.count; i++)
        if (time >= ranges->list.items[i].start && time <= ranges->list.items[i].end)
            return true;
    return false;
}

#endif
