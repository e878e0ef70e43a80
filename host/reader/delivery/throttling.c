#include "delivery/throttling.h"

#include <perfhost/plugin.h>

enum {
    /* In microseconds. The next tick ends a pause, unless the thread has left its CPU, where it misses nothing. */
    LONGEST_TICK = 10000,
    CLOCK_MASK = INT32_MAX,
    /* The default of kernel.perf_event_max_sample_rate. */
    HIGHEST_RATE = 100000,
};

static double samples_per_second(const ph_event *event)
{
    if (event->flags & PH_EVENT_FREQUENCY)
        return (double)event->period;
    return ph_event_is_clock(event) && event->period ? 1e9 / (double)event->period : HIGHEST_RATE;
}

void throttling_add(struct throttling *throttling, const ph_throttle_record *record, const ph_event *event)
{
    const uint32_t now = (uint32_t)(record->time / 1000) & CLOCK_MASK;
    if (!(record->flags & PH_THROTTLE_ENDED)) {
        throttling->pauses++;
        throttling->missed_samples++;
        number_map_set(&throttling->began, record->stream_id, now);
        return;
    }
    const uint32_t began = number_map_get(&throttling->began, record->stream_id);
    if (began > CLOCK_MASK)
        return;
    const double missed = MIN((now - began) & CLOCK_MASK, (uint32_t)LONGEST_TICK) * samples_per_second(event) / 1e6;
    throttling->missed_samples += MAX(missed - 1, 0.0);
    number_map_set(&throttling->began, record->stream_id, CLOCK_MASK + 1U);
}
