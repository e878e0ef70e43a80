/* Profiles, for a plugin with `.flags = PH_PLUGIN_PROFILES`. The host names, saves, merges and writes them.
 * [since 1.1]
 *
 *   self->waits = ph_measure_new(host, "futex wait", PH_UNIT_NANOSECONDS);
 *   ph_profile_add_span(host, self->waits, ph_span_end(host, self->calls, sample, 0));
 *
 * <perfhost/abi/profiles.h> has the constants, and what each function promises. */
#ifndef PERFHOST_SDK_PROFILES_H
#define PERFHOST_SDK_PROFILES_H

#include <stdbool.h>
#include <string.h>

#include "extension.h"
#include "tables.h"

/* A handle, to be copied freely. */
typedef struct ph_measure {
    const ph_profiles_api *api;
    ph_measure_id id;
} ph_measure;

/* For a handle that is still zero, the host gets to say what is wrong. */
static inline const ph_profiles_api *ph_profiles_api_(ph_host *host, const ph_profiles_api *known)
{
    return known ? known : (const ph_profiles_api *)PH_TABLE_OR_REFUSAL_(host, PH_EXTENSION_PROFILES);
}

/* For `configure`. `unit` is PH_UNIT_NONE, PH_UNIT_NANOSECONDS or PH_UNIT_BYTES. */
static inline ph_measure ph_measure_new(ph_host *host, const char *name, uint32_t unit)
{
    const ph_profiles_api *api = ph_profiles_api_(host, NULL);
    const ph_measure measure = {api, api->create_measure(host, name, unit)};
    return measure;
}

/* Adds a weight to any stack, as that of a thread under one of its names. [since 1.2] */
static inline ph_status ph_profile_add_to_stack(ph_host *host, ph_measure measure, ph_thread_id thread, ph_comm_id comm,
                                                ph_stack_id stack, uint64_t weight)
{
    ph_profiles_api_(host, measure.api)->add(host, measure.id, thread, comm, stack, weight);
    return PH_CONTINUE;
}

/* Adds a weight to the sample's stack. Always PH_CONTINUE, so that a callback can end with it. */
static inline ph_status ph_profile_add(ph_host *host, ph_measure measure, const ph_sample *sample, uint64_t weight)
{
    return ph_profile_add_to_stack(host, measure, sample->thread, sample->comm, host->sample_stack(host, sample),
                                   weight);
}

/* Adds a weight to the stack of a span with PH_SPANS_STACK. NULL, or a weight of PH_NO_VALUE, adds nothing. */
static inline ph_status ph_profile_add_to_span(ph_host *host, ph_measure measure, const ph_span *span, uint64_t weight)
{
    return span ? ph_profile_add_to_stack(host, measure, span->thread, span->comm, span->stack, weight) : PH_CONTINUE;
}

/* As ph_profile_add_to_span, for a call of a handler with PH_CALLS_STACK. [since 1.2] */
static inline ph_status ph_profile_add_to_call(ph_host *host, ph_measure measure, const ph_call *call, uint64_t weight)
{
    ph_profiles_api_(host, measure.api)->add(host, measure.id, call->thread, call->comm, call->stack, weight);
    return PH_CONTINUE;
}

/* As ph_profile_add_to_span, with the span's duration as the weight. */
static inline ph_status ph_profile_add_span(ph_host *host, ph_measure measure, const ph_span *span)
{
    return ph_profile_add_to_span(host, measure, span, span ? span->duration : PH_NO_VALUE);
}

/* For `configure`. `keys` are PH_PROFILE_BY_ bits. */
static inline void ph_profile_group_by(ph_host *host, uint32_t keys)
{
    ph_profiles_api_(host, NULL)->group_by(host, keys);
}

/* For `configure`. */
static inline void ph_profile_set_step(ph_host *host, uint64_t nanoseconds)
{
    ph_profiles_api_(host, NULL)->set_step(host, nanoseconds);
}

/* For `configure`. Without it, the default is PH_PROFILE_FORMAT_FOLDED. */
static inline void ph_profile_set_default_format(ph_host *host, uint32_t format)
{
    ph_profiles_api_(host, NULL)->set_default_format(host, format);
}

/* The rest are for `end`. This one is always PH_CONTINUE. */
static inline ph_status ph_profile_write(ph_host *host, uint32_t format, uint32_t style)
{
    ph_profiles_api_(host, NULL)->write(host, format, style);
    return PH_CONTINUE;
}

/* A profile to read. */
typedef struct ph_profile {
    const ph_profiles_api *api;
    const ph_profile_summary *summary;
} ph_profile;

static inline ph_profile ph_profile_read(ph_host *host)
{
    const ph_profiles_api *api = ph_profiles_api_(host, NULL);
    const ph_profile profile = {api, api->summary(host)};
    return profile;
}

static inline ph_profile_stack ph_profile_stack_at(ph_host *host, ph_profile profile, uint64_t index)
{
    const ph_profile_stack *given = profile.api->stack(host, index);
    if (PH_HAS(given, step_count))
        return *given;
    ph_profile_stack stack;
    memcpy(&stack, given, offsetof(ph_profile_stack, variance));
    stack.variance = 0;
    stack.recording = -1;
    stack.step_count = 1;
    return stack;
}

static inline ph_profile_frame ph_profile_frame_at(ph_host *host, ph_profile profile, uint64_t index)
{
    return *profile.api->frame(host, index);
}

/* The rest is [since 1.2]. All of the profile; `flags` has PH_TABLES_ bits. */
static inline const ph_profile_tables *ph_profile_read_tables(ph_host *host, uint32_t flags, uint64_t shortest_step)
{
    return ph_profiles_api_(host, NULL)->tables(host, flags, shortest_step);
}

static inline const void *ph_row_at_(const void *rows, size_t size, uint32_t index)
{
    return (const char *)rows + size * index;
}

/* Each of these takes an index below its table's count. */
static inline const ph_profile_event *ph_tables_event(const ph_profile_tables *tables, uint32_t index)
{
    return (const ph_profile_event *)ph_row_at_(tables->events, tables->event_size, index);
}

static inline const ph_profile_place *ph_tables_place(const ph_profile_tables *tables, uint32_t index)
{
    return (const ph_profile_place *)ph_row_at_(tables->places, tables->place_size, index);
}

static inline const ph_profile_labels *ph_tables_labels(const ph_profile_tables *tables, uint32_t index)
{
    return (const ph_profile_labels *)ph_row_at_(tables->labels, tables->labels_size, index);
}

static inline const ph_profile_cost *ph_tables_cost(const ph_profile_tables *tables, uint32_t index)
{
    return (const ph_profile_cost *)ph_row_at_(tables->costs, tables->cost_size, index);
}

/* Indexes of places, root first. */
typedef struct ph_place_list {
    const uint32_t *at;
    size_t count;
} ph_place_list;

static inline ph_place_list ph_tables_stack(const ph_profile_tables *tables, uint32_t index)
{
    const uint64_t start = index ? tables->stack_ends[index - 1] : 0;
    const ph_place_list stack = {tables->stack_places + start, (size_t)(tables->stack_ends[index] - start)};
    return stack;
}

/* Its samples or its period, as --weight says. */
static inline uint64_t ph_cost_weight(const ph_profile_tables *tables, const ph_profile_cost *cost)
{
    return tables->flags & PH_PROFILE_COUNTS_SAMPLES ? cost->samples : cost->period;
}

static inline bool ph_cost_is_of_main_event(const ph_profile_tables *tables, const ph_profile_cost *cost)
{
    return ph_tables_labels(tables, cost->labels)->event == tables->events->name;
}

/* For any plugin, in any callback: leaves in `samples`, which is by event, only the event that a profile would show.
 * `flags` is 0 or PH_TABLES_NOTE_LEFT_OUT. */
static inline void ph_keep_main_event(ph_host *host, ph_counts *samples, uint32_t flags)
{
    ph_profiles_api_(host, NULL)->keep_main_event(host, samples->rows, (uint32_t)samples->count, flags);
}

#endif
