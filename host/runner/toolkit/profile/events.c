#include "toolkit/profile/events.h"

#include "system/messages.h"
#include "toolkit/toolkit.h"
#include "util/words.h"

enum { MOST_EVENTS_NAMED = 8 };

static bool is_called(const char *event, const char *name)
{
    return starts_with(event, name) && strchr(":/", event[strlen(name)]);
}

bool is_clock_name(const char *name)
{
    return is_called(name, "cpu-clock") || is_called(name, "task-clock");
}

/* The end of the name, if it has none. */
static const char *modifiers_of(const char *name)
{
    const char *end = name + strlen(name);
    const char *modifiers = end;
    while (modifiers > name && strchr("ukhpPGHSDIWebRX", modifiers[-1]))
        modifiers--;
    return modifiers > name && strchr(":/", modifiers[-1]) ? modifiers : end;
}

static void add_privilege_to_name(ph_host *host, ph_text *name, const ph_event *event)
{
    const uint32_t excluded = event->flags & (PH_EVENT_EXCLUDES_USER | PH_EVENT_EXCLUDES_KERNEL);
    const char *text = ph_text_string(host, name);
    const char *modifiers = modifiers_of(text);
    if ((excluded != PH_EVENT_EXCLUDES_USER && excluded != PH_EVENT_EXCLUDES_KERNEL) || strpbrk(modifiers, "uk"))
        return;
    const bool has_separator = *modifiers || (modifiers > text && modifiers[-1] == '/');
    ph_text_printf(host, name, "%s%c", has_separator ? "" : ":", excluded == PH_EVENT_EXCLUDES_USER ? 'k' : 'u');
}

void add_name_in_profile(ph_host *host, ph_text *name, const ph_event *event)
{
    ph_text_add_joined_event_name(host, name, event);
    if (event->type != PH_EVENT_TYPE_TRACEPOINT && !(event->flags & (PH_EVENT_OFF_CPU | PH_EVENT_SYNTHESIZED)))
        add_privilege_to_name(host, name, event);
}

/* The name without what only says how the samples were taken. The caller frees it. */
static char *kind_of(const char *name)
{
    const char *modifiers = modifiers_of(name);
    const int length = (int)(modifiers - name) - (modifiers > name && modifiers[-1] == ':');
    char *kind = is_clock_name(name)                                          ? must_copy("cpu-clock")
                 : is_called(name, "cycles") || is_called(name, "cpu-cycles") ? must_copy("cycles")
                                                                              : must_format("%.*s", length, name);
    if (!strchr(modifiers, 'u') != !strchr(modifiers, 'k'))
        append_format(&kind, ":%c", strchr(modifiers, 'u') ? 'u' : 'k');
    if (strchr(modifiers, 'h') && !strpbrk(modifiers, "uk"))
        append_format(&kind, ":h");
    if (strchr(modifiers, 'G') && !strchr(modifiers, 'H'))
        append_format(&kind, ":G");
    return kind;
}

bool is_second_of_kind(struct event_kinds *seen, const char *name)
{
    AUTO_FREE char *kind = kind_of(name);
    const uint32_t id = strings_intern(&seen->names, name);
    const uint32_t kind_id = strings_intern(&seen->kinds, kind);
    if (kind_id == seen->first_name_of_kind.count)
        *ARRAY_PUSH(&seen->first_name_of_kind) = id;
    return seen->first_name_of_kind.items[kind_id] != id;
}

void event_kinds_free(struct event_kinds *seen)
{
    strings_free(&seen->kinds);
    strings_free(&seen->names);
    free(seen->first_name_of_kind.items);
}

void profile_join_events(struct profile *profile)
{
    /* A name that is the second of its kind in one recording stands alone in all. */
    AUTO_FREE bool *stands_alone = must_allocate(profile->strings.by_id.count, sizeof *stands_alone);
    AUTO_FREE uint32_t *kind_plus_one = must_allocate(profile->strings.by_id.count, sizeof *kind_plus_one);
    EACH_LABELS(labels, profile)
        stands_alone[labels->event] |= (labels->flags & (LABEL_SECOND_OF_KIND | LABEL_MEASURE | LABEL_TRACEPOINT)) != 0;

    struct strings kinds = {0};
    id_array name_of_kind = {0};
    EACH_LABELS(labels, profile) {
        if (stands_alone[labels->event] || kind_plus_one[labels->event])
            continue;
        AUTO_FREE char *kind = kind_of(profile_string(profile, labels->event));
        const uint32_t id = strings_intern(&kinds, kind);
        kind_plus_one[labels->event] = id + 1;
        if (id == name_of_kind.count)
            *ARRAY_PUSH(&name_of_kind) = labels->event;
        else if (strcmp(profile_string(profile, labels->event), profile_string(profile, name_of_kind.items[id])) < 0)
            name_of_kind.items[id] = labels->event;
    }
    EACH_LABELS(labels, profile) {
        if (kind_plus_one[labels->event] && name_of_kind.items)
            labels->event = name_of_kind.items[kind_plus_one[labels->event] - 1];
    }
    strings_free(&kinds);
    free(name_of_kind.items);
}

bool is_wall_time(const struct event_total *event)
{
    return event->flags & LABEL_TIMED && strcmp(event->text, WALL_EVENT) == 0;
}

bool is_clock(const struct event_total *event)
{
    return !(event->flags & LABEL_MEASURE) && (is_wall_time(event) || is_clock_name(event->text));
}

static int compare_events(const void *left, const void *right)
{
    const struct event_total *a = left;
    const struct event_total *b = right;
    if (is_wall_time(a) != is_wall_time(b))
        return is_wall_time(a) ? -1 : 1;
    /* Only an event that both sides have can be compared. */
    if ((a->has_base && a->has_others) != (b->has_base && b->has_others))
        return a->has_base && a->has_others ? -1 : 1;
    if (a->samples != b->samples)
        return a->samples > b->samples ? -1 : 1;
    return strcmp(a->text, b->text);
}

static void rank_events(event_list *events)
{
    if (events->count)
        qsort(events->items, events->count, sizeof *events->items, compare_events);
}

event_list profile_events(const struct profile *profile)
{
    event_list events = {0};
    AUTO_FREE uint32_t *index_plus_one = must_allocate(profile->strings.by_id.count, sizeof *index_plus_one);
    EACH_COST(cost, profile) {
        const struct labels *labels = profile_labels(profile, cost->labels);
        if (!index_plus_one[labels->event])
            index_plus_one[labels->event] = (uint32_t)events.count + 1;
        // NOLINTNEXTLINE(clang-analyzer-core.*): the index is never SIZE_MAX.
        struct event_total *event = ARRAY_REACH(&events, index_plus_one[labels->event] - 1);
        event->name = labels->event;
        event->text = profile_string(profile, labels->event);
        event->flags |= labels->flags;
        event->samples = saturating_add(event->samples, cost->samples);
        event->sampled_period = saturating_add(event->sampled_period, cost->samples ? cost->period : 0);
        *(labels->flags & LABEL_BASE ? &event->has_base : &event->has_others) = true;
    }
    rank_events(&events);
    return events;
}

void keep_to_main_event(struct main_event *earlier, event_list *events, struct strings *names)
{
    if (!events->count)
        return;
    if (!earlier->name) {
        earlier->name = must_copy(events->items->text);
        earlier->label_flags = events->items->flags;
    }
    const uint32_t name = strings_intern(names, earlier->name);
    size_t at = 0;
    while (at < events->count && events->items[at].name != name)
        at++;
    if (at == events->count)
        *ARRAY_PUSH(events) = (struct event_total){name, names->by_id.items[name], earlier->label_flags};
    const struct event_total first = events->items[at];
    memmove(events->items + 1, events->items, at * sizeof first);
    events->items[0] = first;
}

bool profile_has_even_periods(const struct profile *profile, const struct event_total *event)
{
    if (event->flags & LABEL_UNEVEN || !event->samples)
        return false;
    const uint64_t period = event->sampled_period / event->samples;
    EACH_COST(cost, profile) {
        if (profile_labels(profile, cost->labels)->event == event->name && cost->period != period * cost->samples)
            return false;
    }
    return true;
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
    add_event(host, &text, &events->items[0]);
    for (size_t at = 1; at < events->count && at <= MOST_EVENTS_NAMED; at++) {
        ph_text_add(host, &text, at == 1 ? " and leaves out " : ", ");
        add_event(host, &text, &events->items[at]);
    }
    if (events->count - 1 > MOST_EVENTS_NAMED)
        ph_text_printf(host, &text, " and %zu more", events->count - 1 - MOST_EVENTS_NAMED);
    ph_text_add(host, &text,
                (events->items[0].flags | events->items[1].flags) & LABEL_MEASURE
                    ? ".\nTo choose another, pass: --measure "
                : is_wall_time(&events->items[0])
                    ? ".\nTo choose another, leave out --weight wall and read the recording with: --event "
                    : ".\nTo choose another, read the recording with: --event ");
    AUTO_FREE char *word = shell_quoted(events->items[1].text);
    ph_text_add_escaped(host, &text, PH_AS_LINE, word);
    host->note(host, PH_NOTE_INCOMPLETE, ph_text_string(host, &text));
    ph_text_free(host, &text);
}

void keep_main_event(ph_host *host, uint64_t *samples, uint32_t count, bool notes_others)
{
    struct strings names = {0};
    event_list events = {0};
    AUTO_FREE uint32_t *name_of_event = must_allocate(count, sizeof *name_of_event);
    ph_text text = {0};
    for (ph_event_id id = 0; id < count; id++, text.length = 0) {
        if (!samples[id])
            continue;
        add_name_in_profile(host, &text, host->event(host, id));
        const uint32_t name = name_of_event[id] = strings_intern(&names, ph_text_string(host, &text));
        struct event_total *event = ARRAY_REACH(&events, name);
        *event =
            (struct event_total){name, names.by_id.items[name], .samples = saturating_add(event->samples, samples[id])};
    }
    rank_events(&events);
    if (host->recording(host)->flags & PH_RECORDING_IN_INTERVALS)
        keep_to_main_event(&toolkit_of(host)->interval.main_event, &events, &names);
    if (notes_others)
        note_events_left_out(host, &events);
    for (ph_event_id id = 0; events.count && id < count; id++)
        samples[id] = name_of_event[id] == events.items->name ? samples[id] : 0;
    ph_text_free(host, &text);
    free(events.items);
    strings_free(&names);
}
