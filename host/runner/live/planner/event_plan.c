#include "live/planner/event_plan.h"

#include "live/planner/events.h"

/* The kernel takes a page, and perfhost may add to it. */
enum { LONGEST_FILTER = 3500 };

static void respell(struct planned_event *event, char *spelling)
{
    free(event->spelling);
    event->spelling = spelling;
}

/* The terms that say what is counted, rather than how it is sampled. */
static char *defining_terms(const char *event)
{
    static const char *const sampling[] = {"period", "freq", "call-graph", "stack-size"};
    /* As event_with_term adds it, a name only repeats the base. */
    AUTO_FREE char *name = event_term(event, "name");
    AUTO_FREE char *quoted = name && *name == '\'' ? must_format("%.*s", (int)strcspn(name + 1, "'"), name + 1) : NULL;
    char *rest = quoted && events_share_base(quoted, event) ? event_without_term(event, "name") : must_copy(event);
    for (size_t at = 0; at < LENGTH_OF(sampling); at++) {
        AUTO_FREE char *before = rest;
        rest = event_without_term(before, sampling[at]);
    }
    AUTO_FREE char *bare = rest;
    const struct event_parts parts = event_parts(bare);
    return must_format("%.*s", parts.terms_length, parts.terms);
}

static bool serves(const struct planned_event *planned, const struct planned_event *asked)
{
    if (!events_share_base(planned->spelling, asked->spelling))
        return false;
    /* A handler gets every event of its tracepoint, whatever that is called. */
    if (event_is_tracepoint(asked->spelling))
        return true;
    if (asked->origin != FROM_PLUGIN)
        return !*planned->group_modifiers && strcmp(planned->spelling + event_parts(planned->spelling).base_length,
                                                    asked->spelling + event_parts(asked->spelling).base_length) == 0;
    AUTO_FREE char *planned_terms = defining_terms(planned->spelling);
    AUTO_FREE char *asked_terms = defining_terms(asked->spelling);
    /* A user who narrows such an event to user space means that of the plugin too. */
    const bool is_narrowed = planned->origin != FROM_PLUGIN && event_is_occurrence(asked->spelling);
    return strcmp(planned_terms, asked_terms) == 0 &&
           (is_narrowed ||
            strcmp(event_parts(planned->spelling).modifiers, event_parts(asked->spelling).modifiers) == 0);
}

static uint64_t period_of(const char *event)
{
    AUTO_FREE char *period = event_term(event, "period");
    return period ? strtoull(period, NULL, 0) : UINT64_MAX;
}

static void take_term(struct planned_event *planned, const char *asked, const char *key)
{
    AUTO_FREE char *value = event_term(asked, key);
    AUTO_FREE char *own = event_term(planned->spelling, key);
    AUTO_FREE char *term = value && !own ? must_format("%s=%s", key, value) : NULL;
    if (term)
        respell(planned, event_with_term(planned->spelling, term));
}

/* The user's rate prevails, and among plugins the shortest period. */
static void take_rate(struct planned_event *planned, const char *asked)
{
    if (planned->origin == FROM_PLUGIN && period_of(asked) < period_of(planned->spelling)) {
        respell(planned, event_without_term(planned->spelling, "period"));
        respell(planned, event_without_term(planned->spelling, "freq"));
    }
    if (!event_has_rate(planned->spelling)) {
        take_term(planned, asked, "period");
        take_term(planned, asked, "freq");
    }
}

static void widen_filter(struct planned_event *planned, const char *asked)
{
    AUTO_FREE char *known = planned->filter;
    planned->filter = !known || !asked            ? NULL
                      : strcmp(known, asked) == 0 ? must_copy(known)
                                                  : must_format("(%s) || (%s)", known, asked);
    if (planned->filter && strlen(planned->filter) > LONGEST_FILTER) {
        free(planned->filter);
        planned->filter = NULL;
    }
}

static void merge(struct planned_event *planned, const struct planned_event *asked)
{
    widen_filter(planned, asked->filter);
    planned->wants_stack |= asked->wants_stack;
    if (asked->origin != FROM_PLUGIN)
        return;
    /* A plugin looks for the name that it gave, not for an alias. */
    if (!planned->is_requested)
        respell(planned, must_format("%.*s%s", event_parts(asked->spelling).base_length, asked->spelling,
                                     planned->spelling + event_parts(planned->spelling).base_length));
    planned->is_requested = true;
    take_rate(planned, asked->spelling);
    take_term(planned, asked->spelling, "call-graph");
    take_term(planned, asked->spelling, "stack-size");
}

/* It takes over the spelling. */
static void add_event(struct event_plan *plan, struct planned_event asked, const char *group_modifiers)
{
    /* The user may record an event twice on purpose: in two groups, or with two of perf's --filter. */
    const bool may_repeat = asked.origin == FROM_RECORD_ARGUMENTS || (asked.origin != FROM_PLUGIN && asked.group);
    for (size_t at = 0; !may_repeat && at < plan->events.count; at++) {
        if (serves(&plan->events.items[at], &asked)) {
            merge(&plan->events.items[at], &asked);
            free(asked.spelling);
            return;
        }
    }
    asked.group_modifiers = must_copy(group_modifiers);
    asked.filter = asked.filter && strlen(asked.filter) <= LONGEST_FILTER ? must_copy(asked.filter) : NULL;
    *ARRAY_PUSH(&plan->events) = asked;
}

static void add_matches(struct event_plan *plan, const char *event, struct planned_event asked,
                        const char *group_modifiers)
{
    AUTO_FREE char *call_graph = event_term(event, "call-graph");
    const bool declines = call_graph && strcmp(call_graph, "no") == 0;
    AUTO_FREE char *plain = declines ? event_without_term(event, "call-graph") : must_copy(event);
    asked.wants_stack = call_graph ? !declines : asked.wants_stack;
    AUTO_WORDS word_list matches = {0};
    event_expand(&matches, plain);
    for (size_t at = 0; at < matches.count; at++) {
        asked.spelling = must_copy(matches.items[at]);
        add_event(plan, asked, group_modifiers);
    }
}

size_t event_plan_add(struct event_plan *plan, const char *list, enum event_origin origin, bool wants_stacks)
{
    struct planned_event asked = {.list = ++plan->list_count,
                                  .origin = origin,
                                  .is_requested = origin == FROM_PLUGIN,
                                  .wants_stack = wants_stacks};
    AUTO_FREE char *events = must_copy(list);
    char *mark = origin == FROM_PLUGIN ? strstr(events, PH_EVENT_FILTER_MARK) : NULL;
    if (mark) {
        *mark = '\0';
        asked.filter = mark + strlen(PH_EVENT_FILTER_MARK);
    }
    struct event_cursor cursor = {events};
    for (char *next; (next = events_next(&cursor));) {
        AUTO_FREE char *event = next;
        AUTO_FREE char *group_modifiers = events_group_modifiers(&cursor);
        asked.group = cursor.group;
        add_matches(plan, event, asked, group_modifiers);
    }
    return asked.list;
}

char *event_plan_spell(const struct planned_event *events, size_t count)
{
    char *list = must_copy("");
    for (size_t at = 0; at < count; at++) {
        const size_t group = events[at].group;
        const bool opens = group && (!at || events[at - 1].group != group);
        append_format(&list, "%s%s%s", at ? "," : "", opens ? "{" : "", events[at].spelling);
        if (group && (at + 1 == count || events[at + 1].group != group))
            append_format(&list, "}%s", events[at].group_modifiers);
    }
    return list;
}

void event_plan_free(struct event_plan *plan)
{
    for (size_t at = 0; at < plan->events.count; at++) {
        free(plan->events.items[at].spelling);
        free(plan->events.items[at].group_modifiers);
        free(plan->events.items[at].filter);
    }
    free(plan->events.items);
}
