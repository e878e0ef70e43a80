/* The clock that stamps perf's records unless -k chooses another. It starts at each boot, and no system call reads it.
 */
#ifndef PERFHOST_UTIL_OS_PERF_CLOCK_H
#define PERFHOST_UTIL_OS_PERF_CLOCK_H

#include <stdint.h>
#include <time.h>

/* Any other clock, in nanoseconds. */
uint64_t read_clock(clockid_t clock);

/* In nanoseconds. */
struct clock_pair {
    uint64_t clock;
    uint64_t wall;
};

/* That clock and the wall clock, read together. Zero without the permission to record. */
struct clock_pair perf_clock_now(void);
/* The same, read once for the process. */
struct clock_pair perf_clock_reading(void);

#endif
