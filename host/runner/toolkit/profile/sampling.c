#include "toolkit/profile/sampling.h"

#include "toolkit/profile/events.h"

uint32_t sampling_find_source(struct sampling *sampling, ph_event_id id)
{
    ph_host *host = sampling->toolkit->host;
    const ph_event *event = host->event(host, id);
    if (!sampling->toolkit->session->settings->filters.events && ph_event_is_for_another_plugin(host, event))
        return NO_ID;
    ph_text name = {0};
    add_name_in_profile(host, &name, event);
    const bool is_timed = ph_event_is_clock(event) || event->flags & PH_EVENT_OFF_CPU;
    const bool is_tracepoint = event->type == PH_EVENT_TYPE_TRACEPOINT;
    const uint32_t source = tally_add_source(sampling->tally, ph_text_string(host, &name),
                                             (is_timed ? LABEL_TIMED : 0) | (is_tracepoint ? LABEL_TRACEPOINT : 0));
    ph_text_free(host, &name);
    return source + 1;
}
