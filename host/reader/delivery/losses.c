#include "delivery/losses.h"

#include <perfhost/plugin.h>

#include "filter/filter.h"

enum {
    /* Marks samples that a BPF filter dropped on purpose. */
    MISC_LOST_TO_FILTER = 1 << 15,
    /* In microseconds. The next tick ends a pause, unless the thread has left its CPU, where it misses nothing. */
    LONGEST_TICK = 10000,
    CLOCK_MASK = INT32_MAX,
    /* The default of kernel.perf_event_max_sample_rate. */
    HIGHEST_RATE = 100000,
};

/* Whether the filters may keep a sample from the buffer of `origin`, at some time from `start` to `end`. */
static bool may_be_kept(struct filter *filter, const ph_sample *origin, uint64_t start, uint64_t end)
{
    return !filter || (filter_keeps_record(filter, RECORD_LOST, origin) &&
                       (!origin->time || start > end || filter_time_within(filter, start, saturating_add(end, 1))));
}

void losses_add_lost(struct losses *losses, struct session *session, const ph_lost_record *record)
{
    ph_recording *recording = &session->recording->view;
    const ph_sample *origin = record->origin;
    if (record->flags & PH_LOST_SAMPLES) {
        recording->lost_samples += origin->misc & MISC_LOST_TO_FILTER ? 0 : record->count;
        return;
    }
    recording->lost_records += record->count;
    recording->lost_chunks++;
    /* The kernel reports a loss with the next record that fits, which may be much later. So all that is known of its
     * time is that it came after the buffer's previous report. */
    const uint64_t previous_report = latest_values_exchange(&losses->report_times, record->id, origin->time);
    if (may_be_kept(session->filter, origin, previous_report, origin->time))
        losses->wanted_records += record->count;
}

uint64_t losses_wanted_samples(const struct losses *losses, const ph_recording *recording)
{
    /* perf ends a recording with the count of lost samples, which repeats that of the lost records. */
    return losses->wanted_records + (recording->lost_samples - MIN(recording->lost_samples, recording->lost_records));
}

static double samples_per_second(const ph_event *event)
{
    if (event->flags & PH_EVENT_FREQUENCY)
        return (double)event->period;
    return ph_event_is_clock(event) && event->period ? 1e9 / (double)event->period : HIGHEST_RATE;
}

void losses_add_throttle(struct losses *losses, struct session *session, const ph_throttle_record *record)
{
    if (record->origin->event >= session->recording->events.count)
        return;
    const ph_event *event = &session->recording->events.items[record->origin->event]->view;
    const uint32_t now = (uint32_t)(record->time / 1000) & CLOCK_MASK;
    if (!(record->flags & PH_THROTTLE_ENDED)) {
        if (!may_be_kept(session->filter, record->origin, record->time,
                         saturating_add(record->time, LONGEST_TICK * 1000)))
            return;
        losses->wanted_pauses++;
        losses->missed_in_pauses++;
        number_map_set(&losses->pause_began, record->stream_id, now);
        return;
    }
    const uint32_t began = number_map_get(&losses->pause_began, record->stream_id);
    if (began > CLOCK_MASK)
        return;
    const double missed = MIN((now - began) & CLOCK_MASK, (uint32_t)LONGEST_TICK) * samples_per_second(event) / 1e6;
    losses->missed_in_pauses += MAX(missed - 1, 0.0);
    number_map_set(&losses->pause_began, record->stream_id, CLOCK_MASK + 1U);
}

void losses_forget_ended_pauses(struct losses *losses)
{
    struct number_map open = {0};
    for (size_t at = 0; losses->pause_began.slots && at <= losses->pause_began.mask; at++) {
        const struct number_slot slot = losses->pause_began.slots[at];
        if (slot.occupant && slot.occupant - 1 <= CLOCK_MASK)
            number_map_set(&open, slot.key, slot.occupant - 1);
    }
    number_map_free(&losses->pause_began);
    losses->pause_began = open;
}

void losses_free(struct losses *losses)
{
    latest_values_free(&losses->report_times);
    number_map_free(&losses->pause_began);
}
