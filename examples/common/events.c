/* Joining the halves of an event, and choosing among unlike ones. */
#include "events.h"

#include <linux/perf_event.h>

enum { MOST_EVENTS_NAMED = 8 };

bool event_is_clock(const ph_event *event)
{
    return event->type == PH_EVENT_TYPE_SOFTWARE &&
           (event->config == PERF_COUNT_SW_CPU_CLOCK || event->config == PERF_COUNT_SW_TASK_CLOCK);
}

/* What follows the name of a hybrid CPU's PMU and its slash, or NULL. */
static const char *after_hybrid_pmu(const char *name)
{
    static const char *const prefixes[] = {"cpu_core/", "cpu_atom/", "cpu_lowpower/"};
    for (size_t at = 0; at < sizeof prefixes / sizeof *prefixes; at++)
        if (strncmp(name, prefixes[at], strlen(prefixes[at])) == 0)
            return name + strlen(prefixes[at]);
    return NULL;
}

uint32_t event_name_id(ph_host *host, ph_dictionary *strings, ph_event_id event)
{
    const char *name = ph_event_name(host, event);
    const char *terms = after_hybrid_pmu(name);
    const char *slash = terms ? strrchr(terms, '/') : NULL;
    if (!slash)
        return ph_dictionary_name_id(host, strings, name);
    ph_text joined = {0};
    ph_text_write(host, &joined, terms, (size_t)(slash - terms));
    if (slash[1])
        ph_text_printf(host, &joined, ":%s", slash + 1 + (slash[1] == ':'));
    const uint32_t id = ph_dictionary_name_id(host, strings, ph_text_string(host, &joined));
    ph_text_free(host, &joined);
    return id;
}

static bool is_wall(const struct event_total *event)
{
    return event->timed && strcmp(event->text, WALL_EVENT) == 0;
}

static int compare_events(const void *left, const void *right)
{
    const struct event_total *a = left;
    const struct event_total *b = right;
    if (is_wall(a) != is_wall(b))
        return is_wall(a) ? -1 : 1;
    if (a->samples != b->samples)
        return a->samples > b->samples ? -1 : 1;
    return strcmp(a->text, b->text);
}

void sort_events(event_list *events)
{
    if (events->count)
        qsort(events->rows, events->count, sizeof *events->rows, compare_events);
}

event_list profile_events(ph_host *host, const struct profile *profile)
{
    event_list events = {0};
    struct pairs index = {0};
    for (size_t at = 0; at < profile->costs.list.count; at++) {
        const struct cost *cost = &profile->costs.list.rows[at];
        const struct actor *actor = profile_actor(profile, cost->actor);
        struct event_total *event = PH_ROW(host, &events, pairs_id(host, &index, actor->event, 0));
        event->name = actor->event;
        event->text = profile_string(profile, actor->event);
        event->timed |= (actor->flags & ACTOR_TIMED) != 0;
        event->samples = saturating_sum(event->samples, cost->samples);
        event->sampled_period = saturating_sum(event->sampled_period, cost->samples ? cost->period : 0);
    }
    pairs_clear(host, &index);
    sort_events(&events);
    return events;
}

static void add_event(ph_host *host, ph_text *text, const struct event_total *event)
{
    ph_text_add_escaped(host, text, PH_AS_LINE, event->text);
    ph_text_printf(host, text, " (%" PRIu64 " sample%s)", event->samples, event->samples == 1 ? "" : "s");
}

void note_events_left_out(ph_host *host, const event_list *events)
{
    if (events->count < 2)
        return;
    ph_text text = {0};
    ph_text_add(host, &text, "unlike events are not added together, so this shows ");
    add_event(host, &text, &events->rows[0]);
    for (size_t at = 1; at < events->count && at <= MOST_EVENTS_NAMED; at++) {
        ph_text_add(host, &text, at == 1 ? " and leaves out " : ", ");
        add_event(host, &text, &events->rows[at]);
    }
    if (events->count - 1 > MOST_EVENTS_NAMED)
        ph_text_printf(host, &text, " and %zu more", events->count - 1 - MOST_EVENTS_NAMED);
    ph_text_add(host, &text,
                is_wall(&events->rows[0])
                    ? ".\nTo choose another, leave out --weight wall and read the recording with: --event "
                    : ".\nTo choose another, read the recording with: --event ");
    ph_text_add_escaped(host, &text, PH_AS_LINE, events->rows[1].text);
    host->note(host, PH_NOTE_INCOMPLETE, ph_text_string(host, &text));
    ph_text_free(host, &text);
}
