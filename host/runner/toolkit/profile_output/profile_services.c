/* The table "profiles/1". */
#include "toolkit/profile_output/profile_output.h"
#include "toolkit/profile_output/tables.h"
#include "util/os/files.h"

enum {
    KNOWN_KEYS = PH_PROFILE_BY_THREAD | PH_PROFILE_BY_LINE | PH_PROFILE_BY_CPU | PH_PROFILE_BY_RECORDING |
                 PH_PROFILE_BY_TIME | PH_PROFILE_STEP_RANGES | PH_PROFILE_HIDES_NAMES | PH_PROFILE_HIDES_CALLERS,
    KNOWN_TABLES_FLAGS = PH_TABLES_SORTED | PH_TABLES_JOIN_CPUS | PH_TABLES_JOIN_RECORDINGS | PH_TABLES_JOIN_STEPS |
                         PH_TABLES_PREFER_COUNTS | PH_TABLES_NOTE_LEFT_OUT,
    SHORTEST_GROWING_STEP = 1000 * 1000,
    KNOWN_STYLES = PH_FOLDED_PID | PH_FOLDED_TID | PH_FOLDED_NO_COMM | PH_FOLDED_MARK_KERNEL | PH_FOLDED_TIDY_JAVA |
                   PH_FOLDED_MODULES,
};

/* NULL, with the misuse reported, unless this is the time for the service and its arguments are valid. */
static struct profiles *checked(ph_host *host, const char *service, bool for_configure, bool is_valid)
{
    struct toolkit *toolkit = toolkit_of(host);
    if (!(toolkit->choice->plugin->descriptor.flags & PROFILE_FLAGS))
        toolkit_misuse(toolkit,
                       "used a profile, but its flags lack PH_PLUGIN_PROFILES (in Rust, PluginFlags::PROFILES)");
    else if (for_configure ? toolkit->configured : !toolkit->concluding)
        toolkit_misuse(toolkit, "called the profile's %s, which only %s may", service,
                       for_configure ? "configure" : "end");
    else if (!is_valid)
        toolkit_misuse(toolkit, "gave the profile's %s a value that this perfhost does not know", service);
    else
        return profiles_of(toolkit);
    return NULL;
}

static ph_measure_id create_measure(ph_host *host, const char *name, uint32_t unit)
{
    struct profiles *profiles = checked(host, "create_measure", true, name && unit <= PH_UNIT_BYTES);
    if (!profiles)
        return 0;
    const uint32_t kind = unit == PH_UNIT_NANOSECONDS ? LABEL_TIMED : unit == PH_UNIT_BYTES ? LABEL_BYTES : 0;
    *ARRAY_PUSH(&profiles->measures) = tally_add_source(&profiles->tally, name, kind | LABEL_MEASURE | LABEL_UNEVEN);
    return (ph_measure_id)profiles->measures.count;
}

static void add(ph_host *host, ph_measure_id measure, ph_thread_id thread, ph_comm_id comm, ph_stack_id stack,
                uint64_t weight)
{
    struct toolkit *toolkit = toolkit_of(host);
    struct profiles *profiles = toolkit->profiles;
    const struct session *session = toolkit->session;
    if (UNLIKELY(!profiles || measure - 1 >= profiles->measures.count))
        toolkit_misuse(toolkit, "used a measure that its callback configure did not make");
    else if (UNLIKELY(!profiles->is_reading))
        toolkit_misuse(toolkit, "added to its profile while no recording was being read");
    else if (UNLIKELY(stack == NO_ID))
        toolkit_misuse(toolkit,
                       "added a span to its profile, but its spans lack PH_SPANS_STACK (in Rust, SpanFlags::STACK)");
    else if (UNLIKELY(!machine_has_thread(session->machine, thread) || comm >= session->machine->comms.by_id.count ||
                      stack >= stacks_count(session->stacks)))
        toolkit_misuse(toolkit, "added an unknown id to its profile");
    else if (!toolkit->muted && weight != PH_NO_VALUE)
        tally_sample(&profiles->tally,
                     (struct owner){profiles->measures.items[measure - 1], thread, comm,
                                    session->current ? session->current->cpu : -1, 0},
                     session->current ? session->current->time : profiles->tally.last_time, stack, weight);
}

static void group_by(ph_host *host, uint32_t keys)
{
    struct profiles *profiles = checked(host, "group_by", true, !(keys & ~KNOWN_KEYS));
    if (!profiles)
        return;
    profiles->tally.keys |= keys;
    toolkit_of(host)->hidden_aspects |=
        (keys & PH_PROFILE_HIDES_NAMES ? ASPECT_NAMES : 0) | (keys & PH_PROFILE_HIDES_CALLERS ? ASPECT_STACKS : 0);
    profiles->profile.keeps_recordings_apart = profiles->tally.keys & PH_PROFILE_BY_RECORDING;
    profiles->profile.has_step_ranges = profiles->tally.keys & PH_PROFILE_STEP_RANGES;
    if (keys & PH_PROFILE_BY_TIME && !profiles->tally.step) {
        profiles->tally.step = SHORTEST_GROWING_STEP;
        profiles->tally.steps_grow = true;
    }
}

static void set_step(ph_host *host, uint64_t nanoseconds)
{
    struct profiles *profiles = checked(host, "set_step", true, nanoseconds);
    if (!profiles)
        return;
    profiles->tally.step = nanoseconds;
    profiles->tally.steps_grow = false;
    host->declare_fields(host, PH_FIELD_TIME, 0);
}

static bool is_format(uint32_t format)
{
    return format >= PH_PROFILE_FORMAT_FOLDED && format <= PH_PROFILE_FORMAT_PPROF;
}

static void set_default_format(ph_host *host, uint32_t format)
{
    struct profiles *profiles = checked(host, "set_default_format", true, is_format(format));
    if (profiles)
        profiles->format = format;
}

static void write_profile(ph_host *host, uint32_t format, uint32_t style)
{
    if (checked(host, "write", false, is_format(format) && !(style & ~KNOWN_STYLES)))
        profile_write(toolkit_of(host), format, style);
}

static double missed_share(struct coverage coverage)
{
    return coverage.missed ? (double)coverage.missed / ((double)coverage.missed + (double)coverage.samples) : 0;
}

static void note_other_events(struct profiles *profiles)
{
    if (!profiles->has_noted_events)
        note_events_left_out(profiles->view.host, &profiles->view.events);
    profiles->has_noted_events = true;
}

static void summarize(struct toolkit *toolkit, struct profiles *profiles)
{
    const struct profile_view *view = profiles_complete(toolkit, true);
    const struct profile *profile = view->profile;
    ph_profile_summary *summary = &profiles->summary;
    note_other_events(profiles);
    profiles->costs_of_main_event.count = 0;
    *summary = (ph_profile_summary){
        .size = sizeof *summary,
        .unit = view->events.count ? view_unit(view, view->events.items) : PH_UNIT_NONE,
        .flags = !view->events.count || view->weight == WEIGHT_SAMPLES ? PH_PROFILE_COUNTS_SAMPLES : 0,
        .event = view->events.count ? view->events.items->text : "",
        .frame_count = tuples_count(&profile->places),
        .recordings = profile->recordings,
        .base_recordings = profile->base_recordings,
        .missed_share = missed_share(toolkit->coverage),
        .base_missed_share = missed_share(toolkit->base_coverage),
        .step_origin = profile->origin,
    };
    if (profile->step) {
        const int32_t doublings = profile_even_steps(view->profile, 0);
        summary->first_step = (uint32_t)MIN(profile->start / profile->step >> doublings, PH_MAX_PROFILE_STEPS);
        summary->end_step = (uint32_t)MIN(profile->end / profile->step >> doublings, PH_MAX_PROFILE_STEPS);
    }
    EACH_COST(cost, profile) {
        if (!is_of_main_event(view, cost))
            continue;
        *ARRAY_PUSH(&profiles->costs_of_main_event) = (uint32_t)(cost - profile->costs.list.items);
        uint64_t *sum =
            profile_labels(profile, cost->labels)->flags & LABEL_BASE ? &summary->base_weight : &summary->weight;
        *sum = saturating_add(*sum, view_weight(view, cost));
    }
    summary->stack_count = profiles->costs_of_main_event.count;
}

/* Writing a profile renumbers it. */
static struct profiles *unwritten(ph_host *host, const char *service, bool is_valid)
{
    struct profiles *profiles = checked(host, service, false, is_valid);
    if (profiles && profiles->is_written) {
        toolkit_misuse(toolkit_of(host), "read its profile after writing it");
        return NULL;
    }
    return profiles;
}

static struct profiles *readable(ph_host *host, const char *service)
{
    struct profiles *profiles = unwritten(host, service, true);
    if (profiles && !profiles->summary.size)
        summarize(toolkit_of(host), profiles);
    return profiles;
}

static const ph_profile_summary *summary(ph_host *host)
{
    static const ph_profile_summary empty = {sizeof empty, .event = ""};
    const struct profiles *profiles = readable(host, "summary");
    return profiles && !*toolkit_of(host)->fault ? &profiles->summary : &empty;
}

static bool has_index(ph_host *host, uint64_t index, uint64_t count, const char *thing)
{
    if (index >= count)
        toolkit_misuse(toolkit_of(host), "asked for %s %" PRIu64 " of a profile that has %" PRIu64, thing, index,
                       count);
    return index < count;
}

static const ph_profile_stack *stack(ph_host *host, uint64_t index)
{
    static const uint32_t first_frame = 0;
    static const ph_profile_stack empty = {sizeof empty, .comm = "", .frames = &first_frame, .frame_count = 1,
                                           .step_count = 1};
    struct profiles *profiles = readable(host, "stack");
    if (!profiles || !has_index(host, index, profiles->summary.stack_count, "stack"))
        return &empty;
    const struct profile *profile = &profiles->profile;
    const struct cost *cost = &profile->costs.list.items[profiles->costs_of_main_event.items[index]];
    const struct labels *labels = profile_labels(profile, cost->labels);
    const struct ids places = tuples_get(&profile->stacks, cost->stack);
    profiles->stack = (ph_profile_stack){sizeof empty,
                                         stack_flags(profile, labels),
                                         profile_string(profile, labels->comm),
                                         places.at,
                                         (uint32_t)places.count,
                                         labels->pid,
                                         labels->tid,
                                         labels->cpu,
                                         labels->step,
                                         0,
                                         cost->samples,
                                         view_weight(&profiles->view, cost),
                                         .recording = labels->recording,
                                         .step_count = labels->more_steps + 1ULL};
    if (profile->keeps_recordings_apart)
        profiles->stack.variance = profiles->view.weight == WEIGHT_SAMPLES ? (double)cost->samples : cost->variance;
    return &profiles->stack;
}

static const ph_profile_frame *frame(ph_host *host, uint64_t index)
{
    static const ph_profile_frame empty = {sizeof empty, 0, UNKNOWN_NAME, UNKNOWN_NAME, "", ""};
    struct profiles *profiles = readable(host, "frame");
    if (!profiles || !has_index(host, index, profiles->summary.frame_count, "frame"))
        return &empty;
    const struct profile *profile = &profiles->profile;
    const struct place *place = profile_place(profile, (uint32_t)index);
    const char *module = profile_string(profile, place->module);
    profiles->frame = (ph_profile_frame){sizeof empty,
                                         (place->flags & PLACE_KERNEL ? PH_FRAME_KERNEL : 0) |
                                             (place->flags & PLACE_INLINED ? PH_FRAME_INLINED : 0),
                                         profile_string(profile, place->function),
                                         kept_label(profiles, place),
                                         module[0] == '[' ? module : base_name(module),
                                         profile_string(profile, place->file),
                                         place->line,
                                         place->function_line};
    return &profiles->frame;
}

static const ph_profile_tables *tables(ph_host *host, uint32_t flags, uint64_t shortest_step)
{
    static const ph_profile_tables empty = {sizeof empty};
    struct toolkit *toolkit = toolkit_of(host);
    struct profiles *profiles = unwritten(host, "tables", !(flags & ~KNOWN_TABLES_FLAGS));
    if (profiles && profiles->profile.has_step_ranges)
        toolkit_misuse(toolkit, "asked for the tables of a profile with PH_PROFILE_STEP_RANGES, or wrote it");
    else if (profiles)
        profiles_complete(toolkit, flags & PH_TABLES_PREFER_COUNTS);
    if (!profiles || *toolkit->fault)
        return &empty;
    if (flags & PH_TABLES_NOTE_LEFT_OUT)
        note_other_events(profiles);
    make_tables(profiles, flags, shortest_step);
    profiles->tables.missed_share = missed_share(toolkit->coverage);
    profiles->tables.base_missed_share = missed_share(toolkit->base_coverage);
    return &profiles->tables;
}

static void keep_main_event_checked(ph_host *host, uint64_t *samples, uint32_t count, uint32_t flags)
{
    if ((count && !samples) || count > host->event_count(host) || flags & ~PH_TABLES_NOTE_LEFT_OUT)
        toolkit_misuse(toolkit_of(host), "gave keep_main_event NULL, more events than there are, or an unknown flag");
    else
        keep_main_event(host, samples, count, flags);
}

const ph_profiles_api profile_services = {
    .size = sizeof profile_services,
    .create_measure = create_measure,
    .add = add,
    .group_by = group_by,
    .set_step = set_step,
    .set_default_format = set_default_format,
    .write = write_profile,
    .summary = summary,
    .stack = stack,
    .frame = frame,
    .tables = tables,
    .keep_main_event = keep_main_event_checked,
};
