/* What the plugins and the user ask a live run to record. */
#include "filter/filter_lists.h"
#include "live/planner/planner.h"

/* perf takes a pattern for tracepoints, and for little else. */
static bool is_only_a_filter(const char *name)
{
    return strpbrk(name, "*?[") && !strpbrk(name, ":/");
}

/* Sets `*list` to what --event tells perf to record. Beside an -e among perf's arguments, it stays a filter. */
static struct error *list_named_events(const struct planner *planner, const word_list *users, char **list)
{
    const char *text = planner->settings->reading.filters.events;
    if (!text || record_arguments_have(users, "e"))
        return NULL;
    struct strings names = {0};
    struct error *error = name_list_parse(&names, "--event", text, QUOTED_BY_SLASHES);
    bool filters = false;
    for (size_t at = 0; at < names.by_id.count; at++)
        filters |= is_only_a_filter(names.by_id.items[at]);
    for (size_t at = 0; !filters && at < names.by_id.count; at++)
        append_format(list, "%s%s", at ? "," : "", names.by_id.items[at]);
    strings_free(&names);
    return error;
}

/* --event comes just before the user's arguments, so that a --filter among them applies to it. */
static struct error *collect_arguments(struct planner *planner, size_t *named_list_at)
{
    for (size_t at = 0; at < planner->count; at++) {
        const string_list *asked = &planner->instances[at]->requests.record_arguments;
        record_arguments_add(&planner->given, asked->items, asked->count);
    }
    AUTO_WORDS word_list users = {0};
    AUTO_FREE char *named = NULL;
    TRY(record_arguments_add_text(&users, planner->settings->record_arguments));
    TRY(list_named_events(planner, &users, &named));
    planner->options->records_named_events = named;
    if (named) {
        words_add(&planner->given, "-e");
        *named_list_at = planner->given.count;
        words_add(&planner->given, "%s", named);
    }
    for (size_t at = 0; at < users.count; at++)
        words_add(&planner->given, "%s", users.items[at]);
    return NULL;
}

/* One plugin's events must not cost a profile the default, which perf turns into a clock where it has to. */
static void add_default_event(struct planner *planner, bool wants_stacks)
{
    bool for_profile = false;
    for (size_t at = 0; at < planner->count; at++)
        for_profile |= !planner->instances[at]->requests.events.count && fields_of(planner->instances[at]);
    if (!for_profile || !planner->plan.events.count || any_event(planner, is_chosen))
        return;
    for (size_t at = 0; at < planner->plan.events.count; at++) {
        struct planned_event *event = &planner->plan.events.items[at];
        if (event_is_cpu_time(event->spelling)) {
            event->origin = FROM_EVENT_OPTION;
            event->wants_stack |= wants_stacks;
        }
    }
    if (any_event(planner, is_chosen))
        return;
    event_plan_add(&planner->plan, "cycles", FROM_EVENT_OPTION, wants_stacks);
    /* It goes first, where a recording's main event is expected. */
    struct planned_event *events = planner->plan.events.items;
    const struct planned_event added = events[planner->plan.events.count - 1];
    memmove(events + 1, events, (planner->plan.events.count - 1) * sizeof *events);
    events[0] = added;
}

static void collect_events(struct planner *planner, size_t named_list_at)
{
    const bool user_wants_stacks = planner->settings->call_graph || planner->settings->reading.filters.in_stack ||
                                   arguments_choose_stacks(planner);
    const bool any_wants_stacks = user_wants_stacks || planner->fields & STACK_FIELDS;
    for (size_t at = 1; at < planner->given.count; at++)
        if (strcmp(planner->given.items[at - 1], "-e") == 0)
            event_plan_add(&planner->plan, planner->given.items[at],
                           at == named_list_at ? FROM_EVENT_OPTION : FROM_RECORD_ARGUMENTS, any_wants_stacks);
    planner->given_lists = planner->plan.list_count;
    for (size_t at = 0; at < planner->count; at++) {
        const struct instance *instance = planner->instances[at];
        for (size_t event = 0; event < instance->requests.events.count; event++)
            event_plan_add(&planner->plan, instance->requests.events.items[event], FROM_PLUGIN,
                           user_wants_stacks || fields_of(instance) & STACK_FIELDS);
    }
    add_default_event(planner, any_wants_stacks);
}

struct error *planner_collect(struct planner *planner)
{
    for (size_t at = 0; at < planner->count; at++)
        planner->fields |= fields_of(planner->instances[at]);
    if (planner->settings->reading.filters.in_stack)
        planner->fields |= PH_FIELD_CALLCHAIN;
    size_t named_list_at = 0;
    TRY(collect_arguments(planner, &named_list_at));
    collect_events(planner, named_list_at);
    return NULL;
}
