/* When the next instruction is sampled, for a period in ticks. Time is cut into slots of one period, a power of two.
 * The samples fall where perf's do: on the instruction that ends a slot, at once if that is overdue, but not for a slot
 * that ended while tracing was off. An instruction counts as a tick. */
#ifndef PERFHOST_ITRACE_PT_ALARM_H
#define PERFHOST_ITRACE_PT_ALARM_H

#include "itrace/pt/setup.h"

struct alarm {
    /* The period less one. */
    uint64_t slack;
    /* The last tick of the slot whose end is awaited. */
    uint64_t deadline;
    /* Cleared when tracing stops. */
    bool armed;
};

static inline struct alarm alarm_every(uint64_t period)
{
    return (struct alarm){.slack = period - 1, .deadline = period - 1};
}

/* How many instructions may run before the one that is sampled. */
static inline uint64_t alarm_grace(struct alarm *alarm, uint64_t now)
{
    if (!alarm->armed && ++now > alarm->deadline) {
        alarm->deadline = now | alarm->slack;
        alarm->armed = true;
    }
    return MIN(alarm->deadline - MIN(now, alarm->deadline), alarm->slack);
}

/* A sample was taken. No slot gets two, even if a timing packet turns the estimated time back. */
static inline void alarm_advance(struct alarm *alarm, uint64_t now)
{
    alarm->deadline = MAX(now, alarm->deadline + 1) | alarm->slack;
}

#endif
