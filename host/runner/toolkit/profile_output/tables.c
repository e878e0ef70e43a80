#include "toolkit/profile_output/tables.h"

/* The large tables are handed out as they are. */
#define SAME_PLACE(member) (offsetof(struct cost, member) == offsetof(ph_profile_cost, member))
_Static_assert(SAME_PLACE(labels) && SAME_PLACE(stack) && SAME_PLACE(samples) && SAME_PLACE(period) &&
                   SAME_PLACE(variance) && sizeof(size_t) == sizeof(uint64_t),
               "the profile differs from the ABI");

enum { JOINS = PH_TABLES_JOIN_CPUS | PH_TABLES_JOIN_RECORDINGS | PH_TABLES_JOIN_STEPS };

const char *kept_label(struct profiles *profiles, const struct place *place)
{
    if (!is_unnamed(&profiles->profile, place))
        return profile_string(&profiles->profile, place->function);
    AUTO_FREE char *label = place_label(&profiles->profile, place);
    const uint32_t id = strings_intern(&profiles->module_labels, label);
    return profiles->module_labels.by_id.items[id];
}

uint32_t stack_flags(const struct profile *profile, const struct labels *labels)
{
    const uint32_t flags = labels->flags;
    const bool is_periodic =
        profile->keeps_recordings_apart && !(flags & (LABEL_OFF_CPU | LABEL_FILTERED)) &&
        is_clock(&(struct event_total){.text = profile_string(profile, labels->event), .flags = flags});
    return (flags & LABEL_BASE ? PH_STACK_IN_BASE : 0) | (flags & LABEL_OFF_CPU ? PH_STACK_OFF_CPU : 0) |
           (flags & LABEL_PREEMPTED ? PH_STACK_PREEMPTED : 0) | (flags & LABEL_MEASURE ? PH_STACK_OF_MEASURE : 0) |
           (is_periodic ? PH_STACK_PERIODIC : 0);
}

/* Labels that differ only in what nobody can see, or in what is no longer asked for, become equal. */
static void blur_labels(struct profile *profile, uint32_t flags)
{
    if (flags & PH_TABLES_JOIN_RECORDINGS)
        profile->keeps_recordings_apart = false;
    EACH_LABELS(labels, profile) {
        labels->flags &= ~(LABEL_UNEVEN | LABEL_SECOND_OF_KIND | LABEL_TRACEPOINT);
        if (flags & PH_TABLES_JOIN_CPUS)
            labels->cpu = -1;
        if (flags & PH_TABLES_JOIN_RECORDINGS) {
            labels->flags &= ~LABEL_FILTERED;
            labels->recording = -1;
        }
        if (flags & PH_TABLES_JOIN_STEPS)
            labels->step = labels->doublings = -1;
    }
}

static void sort(struct profiles *profiles)
{
    (profiles->is_sorted ? profile_sort_labels : profile_sort)(&profiles->profile);
    profiles->is_sorted = true;
    free(profiles->view.events.items);
    profiles->view.events = profile_events(&profiles->profile);
    profiles->summary.size = 0;
}

static int32_t doublings_to_reach(uint64_t step, uint64_t shortest)
{
    int32_t doublings = 0;
    for (; step && step < shortest && step <= UINT64_MAX / 2; step *= 2)
        doublings++;
    return doublings;
}

static const ph_profile_event *public_events(ph_host *host, const event_list *events)
{
    ph_profile_event *rows = host->resize(host, NULL, events->count * sizeof *rows);
    for (size_t at = 0; at < events->count; at++) {
        const struct event_total *event = &events->items[at];
        const bool is_cpu_time = event->flags & LABEL_TIMED && is_clock(event) && !is_wall_time(event);
        rows[at] = (ph_profile_event){
            .name = event->name,
            .flags = (event->flags & LABEL_MEASURE ? PH_PROFILE_EVENT_MEASURE : 0) |
                     (is_cpu_time ? PH_PROFILE_EVENT_CPU_TIME : 0) |
                     (is_wall_time(event) ? PH_PROFILE_EVENT_WALL_TIME : 0),
            .unit = unit_of_periods(event->flags),
            .samples = event->samples,
            .sampled_period = event->sampled_period,
        };
    }
    return rows;
}

static const ph_profile_place *public_places(ph_host *host, struct profiles *profiles)
{
    const struct profile *profile = &profiles->profile;
    ph_profile_place *rows = host->resize(host, NULL, tuples_count(&profile->places) * sizeof *rows);
    for (uint32_t id = 0; id < tuples_count(&profile->places); id++) {
        const struct place *place = profile_place(profile, id);
        rows[id] = (ph_profile_place){
            .label = kept_label(profiles, place),
            .flags = (place->flags & PLACE_KERNEL ? PH_PLACE_KERNEL : 0) |
                     (place->flags & PLACE_INLINED ? PH_PLACE_INLINED : 0) |
                     (place->flags & PLACE_IN_FILE ? PH_PLACE_IN_FILE : 0) |
                     (is_unnamed(profile, place) ? PH_PLACE_UNNAMED : 0),
            .function = place->function,
            .module = place->module,
            .build_id = place->build_id,
            .linkage_name = place->linkage_name,
            .file = place->file,
            .line = place->line,
            .function_line = place->function_line,
            .address = (uint64_t)place->address_high << 32 | place->address_low,
            .code_offset = place->code_offset,
        };
    }
    return rows;
}

static const ph_profile_labels *public_labels(ph_host *host, const struct profile *profile)
{
    ph_profile_labels *rows = host->resize(host, NULL, tuples_count(&profile->labels) * sizeof *rows);
    for (uint32_t id = 0; id < tuples_count(&profile->labels); id++) {
        const struct labels *labels = profile_labels(profile, id);
        rows[id] = (ph_profile_labels){
            .event = labels->event,
            .comm = labels->comm,
            .flags = stack_flags(profile, labels),
            .unit = unit_of_periods(labels->flags),
            .pid = labels->pid,
            .tid = labels->tid,
            .cpu = labels->cpu,
            .step = labels->step,
            .recording = labels->recording,
        };
    }
    return rows;
}

static void describe_steps(ph_profile_tables *tables, const struct profile *profile, int32_t doublings)
{
    tables->step = profile->step << doublings;
    if (!profile->step || !profile->end)
        return;
    tables->first_step = (uint32_t)MIN(profile->start / profile->step >> doublings, PH_MAX_PROFILE_STEPS);
    tables->end_step = (uint32_t)MIN(((profile->end - 1) / profile->step >> doublings) + 1, PH_MAX_PROFILE_STEPS);
}

void make_tables(struct profiles *profiles, uint32_t flags, uint64_t shortest_step)
{
    ph_host *host = profiles->view.host;
    struct profile *profile = &profiles->profile;
    ph_profile_tables *tables = &profiles->tables;
    host->resize(host, (void *)tables->events, 0);
    host->resize(host, (void *)tables->places, 0);
    host->resize(host, (void *)tables->labels, 0);

    const bool sorts = flags & (PH_TABLES_SORTED | JOINS) || shortest_step;
    if (sorts)
        blur_labels(profile, flags);
    const int32_t doublings = profile_even_steps(profile, doublings_to_reach(profile->step, shortest_step));
    if (sorts)
        sort(profiles);
    /* Nothing is added any more, and this makes room for the copies. */
    costs_drop_indexes(&profile->costs);
    hash_index_free(&profile->stacks.index);
    hash_index_free(&profile->places.index);

    const enum weight weight = profiles->view.weight;
    *tables = (ph_profile_tables){
        .size = sizeof *tables,
        .flags = weight == WEIGHT_SAMPLES ? PH_PROFILE_COUNTS_SAMPLES
                 : weight == WEIGHT_WALL  ? PH_PROFILE_WALL_TIME
                                          : 0,
        .strings = (const char *const *)profile->strings.by_id.items,
        .events = public_events(host, &profiles->view.events),
        .places = public_places(host, profiles),
        .labels = public_labels(host, profile),
        .costs = (const ph_profile_cost *)profile->costs.list.items,
        .stack_places = profile->stacks.words.items,
        .stack_ends = (const uint64_t *)profile->stacks.ends.items,
        .string_count = (uint32_t)profile->strings.by_id.count,
        .event_count = (uint32_t)profiles->view.events.count,
        .place_count = tuples_count(&profile->places),
        .labels_count = tuples_count(&profile->labels),
        .cost_count = (uint32_t)profile->costs.list.count,
        .stack_count = tuples_count(&profile->stacks),
        .event_size = sizeof(ph_profile_event),
        .place_size = sizeof(ph_profile_place),
        .labels_size = sizeof(ph_profile_labels),
        .cost_size = sizeof(struct cost),
        .recordings = profile->recordings,
        .base_recordings = profile->base_recordings,
        .base_scale = base_scale(profile),
        .duration = profile->duration,
    };
    describe_steps(tables, profile, doublings);
}
