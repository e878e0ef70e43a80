/* Which of a recording's events a sum for one event takes. */
#include "filter/filter.h"
#include "filter/filter_lists.h"
#include "toolkit/aggregate/aggregate.h"

#define EXCLUSIONS (PH_EVENT_EXCLUDES_USER | PH_EVENT_EXCLUDES_KERNEL)

static bool is_candidate(const struct toolkit *toolkit, const char *pattern, const ph_event *event)
{
    return event_name_matches(pattern, event->name) && filter_keeps_event(toolkit->session->filter, event->id);
}

/* The kinds of core of a hybrid CPU each have an event of their own, as "cpu_atom/cycles/". */
static bool count_the_same(const ph_event *a, const ph_event *b)
{
    const bool have_pmus = strchr(a->name, '/') && strchr(b->name, '/');
    return a->type == b->type && a->config == b->config && strcmp(a->pmu, b->pmu) == 0 &&
           (!have_pmus || strncmp(a->name, b->name, strcspn(a->name, "/") + 1) == 0);
}

/* "cycles:u" and "cycles:k" add up, but "cycles" already has what either counts. */
static bool is_covered(struct toolkit *toolkit, const char *pattern, const ph_event *event)
{
    ph_host *host = toolkit->host;
    for (ph_event_id id = 0; id < host->event_count(host); id++) {
        const ph_event *other = host->event(host, id);
        const uint32_t difference = (other->flags ^ event->flags) & EXCLUSIONS;
        if ((difference ? !(difference & other->flags) : id < event->id) && count_the_same(event, other) &&
            is_candidate(toolkit, pattern, other))
            return true;
    }
    return false;
}

void aggregate_find_events(struct toolkit *toolkit, struct aggregate *aggregate)
{
    ph_host *host = toolkit->host;
    while (aggregate->sums_of_event.count < host->event_count(host)) {
        const ph_event *event = host->event(host, (ph_event_id)aggregate->sums_of_event.count);
        uint64_t sums = 0;
        for (uint32_t at = 0; at < aggregate->columns.measure_count; at++) {
            const char *pattern = aggregate->columns.measures[at].event;
            if (pattern && is_candidate(toolkit, pattern, event) && !is_covered(toolkit, pattern, event))
                sums |= 1ULL << at;
        }
        *ARRAY_PUSH(&aggregate->sums_of_event) = sums;
    }
}

void aggregate_check_events(struct toolkit *toolkit, struct aggregate *aggregate)
{
    ph_host *host = toolkit->host;
    for (uint32_t at = 0; at < aggregate->columns.measure_count; at++) {
        const struct measure *measure = &aggregate->columns.measures[at];
        bool is_missing = measure->event;
        for (ph_event_id id = 0; is_missing && id < host->event_count(host); id++)
            is_missing = !event_name_matches(measure->event, ph_event_name(host, id));
        if (is_missing)
            ph_note_as(
                host, PH_NOTE_INCOMPLETE,
                "the column \"%s\" is blank, since the recording has no event '%s'. Add it with: perf record -e '%s'",
                measure->name, measure->event, measure->event);
    }
}
