#include "live/recorded_events.h"

#include "live/planner/events.h"

static bool stems_from_any(const struct event *event, const word_list *asked)
{
    for (size_t at = 0; at < asked->count; at++)
        if (event_stems_from(event, asked->items[at]))
            return true;
    return false;
}

static const char *find_missing(const struct recording *recording, const word_list *asked)
{
    for (size_t at = 0; at < asked->count; at++) {
        bool found = false;
        for (size_t event = 0; event < recording->events.count; event++)
            found |= event_stems_from(recording->events.items[event], asked->items[at]);
        if (!found)
            return asked->items[at];
    }
    return NULL;
}

struct error *check_recorded_events(void *record_options, struct session *session)
{
    const struct record_options *options = record_options;
    struct recording *recording = session->recording;
    const word_list *requested = &options->requested_events;
    bool any_renamed = false;
    for (size_t at = 0; at < recording->events.count; at++) {
        struct event *event = recording->events.items[at];
        if (stems_from_any(event, &options->chosen_events))
            continue;
        if (stems_from_any(event, requested))
            event->view.flags |= PH_EVENT_REQUESTED;
        else
            any_renamed |= !attr_is_dummy(&event->attr);
    }
    /* An event that nobody asked for may be the missing one, under a name of perf's. */
    const char *missing =
        any_renamed ? NULL : find_missing(recording, &options->chosen_events) ?: find_missing(recording, requested);
    return missing ? error_failed("this machine cannot record the event %s, and perf left it out.\n"
                                  "Choose another, such as: -e cpu-clock",
                                  missing)
                   : NULL;
}
