/* How the CPU's cycle counter relates to the times of a recording, from its TIME_CONV record. */
#ifndef PERFHOST_INPUT_CLOCK_H
#define PERFHOST_INPUT_CLOCK_H

#include "util/cursor.h"

/* The fields are those of struct perf_event_mmap_page. Zero means that the recording does not say. */
struct cycle_clock {
    uint64_t shift;
    uint64_t multiplier;
    uint64_t zero;
    /* For a counter of fewer than 64 bits: a whole reading, and the bits that the counter has. Otherwise 0. */
    uint64_t reading;
    uint64_t mask;
};

static inline struct cycle_clock cycle_clock_read(struct cursor in)
{
    struct cycle_clock clock;
    clock.shift = cursor_u64(&in);
    clock.multiplier = cursor_u64(&in);
    clock.zero = cursor_u64(&in);
    if (in.overran || clock.shift >= 64)
        return (struct cycle_clock){0};
    /* An older record ends here, and reads as zeros. */
    clock.reading = cursor_u64(&in);
    clock.mask = cursor_u64(&in);
    cursor_u8(&in);
    const bool is_short = cursor_u8(&in);
    clock.mask = is_short ? clock.mask : 0;
    return clock;
}

/* False when the recording does not relate the two. */
static inline bool cycle_clock_time(const struct cycle_clock *clock, uint64_t cycles, uint64_t *time)
{
    if (clock->mask)
        cycles = clock->reading + ((cycles - clock->reading) & clock->mask);
    *time = clock->zero + (uint64_t)((__uint128_t)cycles * clock->multiplier >> clock->shift);
    return clock->multiplier != 0;
}

#endif
