/* Counts each event's samples, as dispatch.rs does, so that the two differ only in how the SDK gets to the callback. */
#include <perfhost/plugin.h>

static ph_status on_sample(ph_counts *self, const ph_sample *sample, ph_host *host)
{
    return ph_counts_add(host, self, sample->event, 1);
}

static ph_status on_end(ph_counts *self, ph_host *host)
{
    for (ph_event_id event = 0; event < self->count; event++)
        if (self->rows[event])
            ph_printf(host, "%" PRIu64 " %s\n", self->rows[event], ph_event_name(host, event));
    return PH_CONTINUE;
}

PH_PLUGIN(ph_counts, .name = "dispatch", .summary = "Samples for each event", .sample = on_sample, .end = on_end);
