/* The filters in front of every plugin: perf's options, and a dlfilter. */
#include "filter/filter.h"

#include <inttypes.h>

#include "filter/dlfilter/dlfilter.h"
#include "filter/filter_lists.h"
#include "filter/time_ranges.h"
#include "stacks/frames.h"

enum verdict { UNJUDGED, KEPT, DROPPED };

/* An `enum verdict` for each id, so that a name is compared once. */
typedef ARRAY(uint8_t) verdicts;

/* An empty list keeps everything. */
struct filter {
    struct session *session;
    struct number_set pids;
    struct number_set tids;
    struct number_set cpus;
    struct time_ranges times;
    struct strings comms;
    struct strings dsos;
    struct strings symbols;
    /* The entries of --symbols that can be read as addresses. */
    struct number_map addresses;
    struct strings events;
    struct dlfilter *dlfilter;

    verdicts by_comm;
    verdicts by_module;
    verdicts by_symbol;
    verdicts by_event;
    uint64_t samples_judged;
    uint64_t samples_passed;
};

static void collect_addresses(struct filter *filter)
{
    for (size_t i = 0; i < filter->symbols.by_id.count; i++) {
        const char *entry = filter->symbols.by_id.items[i];
        char *end;
        const uint64_t address = strtoull(entry, &end, 16);
        if (!*end)
            number_map_set(&filter->addresses, address, 0);
    }
}

static struct error *parse_options(struct filter *filter, const struct filter_options *options)
{
    if (options->pids)
        TRY(number_set_parse(&filter->pids, "--pid", options->pids, false));
    if (options->tids)
        TRY(number_set_parse(&filter->tids, "--tid", options->tids, false));
    if (options->cpus)
        TRY(number_set_parse(&filter->cpus, "--cpu", options->cpus, true));
    if (options->time)
        TRY(time_ranges_parse(&filter->times, options->time));
    if (options->comms)
        TRY(name_list_parse(&filter->comms, "--comms", options->comms));
    if (options->dsos)
        TRY(name_list_parse(&filter->dsos, "--dsos", options->dsos));
    if (options->symbols)
        TRY(name_list_parse(&filter->symbols, "--symbols", options->symbols));
    if (options->events)
        TRY(event_list_parse(&filter->events, "--event", options->events));
    collect_addresses(filter);
    return NULL;
}

static bool any_given(const struct filter_options *options)
{
    return options->pids || options->tids || options->comms || options->cpus || options->time || options->dsos ||
           options->symbols || options->events;
}

struct error *filter_new(struct session *session, struct filter **result)
{
    const struct settings *settings = session->settings;
    *result = NULL;
    if (settings->dlfilter_arguments.count && !settings->dlfilter)
        return error_usage("--dlarg is for a dlfilter, and there is none.\nName one with --dlfilter FILE.");
    if (!any_given(&settings->filters) && !settings->dlfilter)
        return NULL;
    struct filter *filter = NEW(struct filter);
    filter->session = session;
    struct error *error = parse_options(filter, &settings->filters);
    if (!error && settings->dlfilter)
        error = dlfilter_open(session, &filter->dlfilter);
    if (error)
        filter_free(filter);
    else
        *result = filter;
    return error;
}

void filter_free(struct filter *filter)
{
    if (!filter)
        return;
    dlfilter_close(filter->dlfilter);
    number_set_free(&filter->pids);
    number_set_free(&filter->tids);
    number_set_free(&filter->cpus);
    time_ranges_free(&filter->times);
    strings_free(&filter->comms);
    strings_free(&filter->dsos);
    strings_free(&filter->symbols);
    number_map_free(&filter->addresses);
    strings_free(&filter->events);
    free(filter->by_comm.items);
    free(filter->by_module.items);
    free(filter->by_symbol.items);
    free(filter->by_event.items);
    free(filter);
}

static bool some_event_has(const struct recording *recording, uint64_t field)
{
    for (size_t i = 0; i < recording->events.count; i++)
        if (recording->events.items[i]->view.fields & field)
            return true;
    return false;
}

static struct error *check_cpus(const struct filter *filter, const struct recording *recording)
{
    if (!some_event_has(recording, PH_FIELD_CPU))
        return error_failed("--cpu needs each sample's CPU, which %s does not have.\n"
                            "Record with: perf record --sample-cpu",
                            recording->label);
    const uint32_t highest = (uint32_t)filter->cpus.spans.items[filter->cpus.spans.count - 1].last;
    const uint32_t available = recording->view.cpus_available;
    if (available && highest >= available)
        return error_failed("--cpu asks for CPU %u, and %s has only CPUs 0 to %u.", highest, recording->label,
                            available - 1);
    return NULL;
}

/* As in perf, the flag that makes a plugin print times from the start makes --time count from there too. */
static bool times_are_relative(const struct settings *settings)
{
    for (size_t plugin = 0; plugin < settings->plugins.count; plugin++) {
        const struct plugin_choice *choice = &settings->plugins.items[plugin];
        for (size_t use = 0; use < choice->uses.count; use++)
            if (strcmp(choice->uses.items[use].option->name, "reltime") == 0)
                return true;
    }
    return false;
}

static struct error *settle_times(struct filter *filter, const struct recording *recording)
{
    if (!some_event_has(recording, PH_FIELD_TIME))
        return error_failed("--time needs each sample's time, which %s does not have.\nRecord with: perf record -T",
                            recording->label);
    if (!filter->times.in_percent && !times_are_relative(filter->session->settings))
        return NULL;
    if (!recording->view.first_sample_time && !recording->view.last_sample_time)
        return error_failed(
            "--time %s needs the times of the first and last sample, which %s does not state.\n"
            "Give the recording's own times, or record to a file with: perf record --timestamp-boundary",
            filter->times.in_percent ? "in percent" : "with --reltime", recording->label);
    time_ranges_anchor(&filter->times, recording->view.first_sample_time, recording->view.last_sample_time);
    return NULL;
}

static struct error *check_event_pattern(const char *pattern, const struct recording *recording)
{
    enum { MOST_LISTED = 16 };
    AUTO_FREE char *listed = must_copy("");
    for (size_t i = 0; i < recording->events.count; i++) {
        const char *name = recording->events.items[i]->view.name;
        if (event_name_matches(pattern, name))
            return NULL;
        if (i <= MOST_LISTED)
            append_format(&listed, "%s%s", i ? ", " : "", i < MOST_LISTED ? name : "...");
    }
    return error_failed("--event: %s has no event '%s'.\nIts events are: %s", recording->label, pattern, listed);
}

struct error *filter_begin(struct filter *filter)
{
    const struct recording *recording = filter->session->recording;
    if (filter->cpus.spans.count)
        TRY(check_cpus(filter, recording));
    if (filter->times.list.count)
        TRY(settle_times(filter, recording));
    for (size_t i = 0; i < filter->events.by_id.count; i++)
        TRY(check_event_pattern(filter->events.by_id.items[i], recording));
    return filter->dlfilter ? dlfilter_start(filter->dlfilter) : NULL;
}

struct error *filter_end(struct filter *filter)
{
    if (filter->samples_judged && !filter->samples_passed)
        note("the filters left out all %" PRIu64 " samples of %s.", filter->samples_judged,
             filter->session->recording->label);
    if (filter->dlfilter)
        dlfilter_stop(filter->dlfilter);
    return NULL;
}

bool filter_uses_stdio(const struct filter *filter)
{
    return filter && filter->dlfilter;
}

static bool is_listed(const struct strings *names, const char *name)
{
    return strings_find(names, name) != NO_ID;
}

static bool judge_comm(const struct filter *filter, ph_comm_id comm)
{
    return is_listed(&filter->comms, filter->session->machine->comms.by_id.items[comm]);
}

static bool judge_module(const struct filter *filter, ph_module_id id)
{
    const struct module *module = filter->session->machine->modules.by_id.items[id];
    if (module->kind == MODULE_NONE)
        return false;
    AUTO_FREE char *perf_map_alias = module->kind == MODULE_PERF_MAP ? must_format("[JIT] tid %d", module->pid) : NULL;
    return is_listed(&filter->dsos, module->view.name) || is_listed(&filter->dsos, module->file) ||
           (perf_map_alias && is_listed(&filter->dsos, perf_map_alias));
}

static bool judge_symbol(const struct filter *filter, ph_symbol_id symbol)
{
    return symbol != PH_UNKNOWN &&
           is_listed(&filter->symbols, frames_get_symbol(filter->session->frames, symbol)->name);
}

static bool judge_event(const struct filter *filter, ph_event_id event)
{
    const char *name = filter->session->recording->events.items[event]->view.name;
    for (size_t i = 0; i < filter->events.by_id.count; i++)
        if (event_name_matches(filter->events.by_id.items[i], name))
            return true;
    return false;
}

static inline bool recall(const struct filter *filter, verdicts *known, uint32_t id,
                          bool (*judge)(const struct filter *, uint32_t))
{
    uint8_t *verdict = ARRAY_REACH(known, id);
    if (UNLIKELY(*verdict == UNJUDGED))
        *verdict = judge(filter, id) ? KEPT : DROPPED;
    return *verdict == KEPT;
}

static bool keeps_cpu(const struct filter *filter, int32_t cpu)
{
    return !filter->cpus.spans.count || cpu == -1 || number_set_contains(&filter->cpus, cpu);
}

static bool keeps_moment(struct filter *filter, const ph_sample *sample)
{
    if (filter->times.list.count && sample->time && !time_ranges_contain(&filter->times, sample->time))
        return false;
    return keeps_cpu(filter, sample->cpu) &&
           (!filter->events.by_id.count || recall(filter, &filter->by_event, sample->event, judge_event));
}

static bool keeps_thread(struct filter *filter, const ph_sample *sample)
{
    const ph_thread *thread = &filter->session->machine->threads.items[sample->thread]->view;
    return (!filter->pids.spans.count || number_set_contains(&filter->pids, thread->pid)) &&
           (!filter->tids.spans.count || number_set_contains(&filter->tids, thread->tid)) &&
           (!filter->comms.by_id.count || recall(filter, &filter->by_comm, sample->comm, judge_comm));
}

static bool keeps_place(struct filter *filter, const ph_sample *sample)
{
    if (!filter->dsos.by_id.count && !filter->symbols.by_id.count)
        return true;
    struct frames *frames = filter->session->frames;
    const struct thread *thread = filter->session->machine->threads.items[sample->thread];
    const ph_frame_id frame = frames_resolve(frames, thread, sample->mode, sample->ip, 0);
    const ph_module_id module = frames_get(frames, frame)->module;
    if (module == PH_UNKNOWN)
        return false;
    if (filter->dsos.by_id.count && !recall(filter, &filter->by_module, module, judge_module))
        return false;
    return !filter->symbols.by_id.count || number_map_get(&filter->addresses, sample->ip) != NO_ID ||
           recall(filter, &filter->by_symbol, frames_symbol_of(frames, frame), judge_symbol);
}

static bool passes_options(struct filter *filter, const ph_sample *sample)
{
    const bool passes = keeps_moment(filter, sample) && keeps_thread(filter, sample) && keeps_place(filter, sample);
    filter->samples_judged++;
    filter->samples_passed += passes;
    return passes;
}

struct error *filter_sample(struct filter *filter, const ph_sample *sample, bool *keep)
{
    *keep = true;
    if (filter->dlfilter && dlfilter_has_stage(filter->dlfilter, DLFILTER_EARLY)) {
        const bool doomed = !keeps_thread(filter, sample) || !keeps_place(filter, sample);
        TRY(dlfilter_ask(filter->dlfilter, DLFILTER_EARLY, sample, doomed, keep));
    }
    *keep = *keep && passes_options(filter, sample);
    if (*keep && filter->dlfilter && dlfilter_has_stage(filter->dlfilter, DLFILTER_LATE))
        return dlfilter_ask(filter->dlfilter, DLFILTER_LATE, sample, false, keep);
    return NULL;
}

bool filter_keeps_record(struct filter *filter, uint32_t type, const ph_sample *origin)
{
    if (!origin || type == RECORD_AUXTRACE)
        return true;
    /* To perf, a record without a sample id comes from CPU 0. */
    const bool has_sample_id = type == RECORD_AUXTRACE_ERROR ||
                               origin->event >= filter->session->recording->events.count ||
                               filter->session->recording->events.items[origin->event]->attr.flags & ATTR_SAMPLE_ID_ALL;
    return keeps_cpu(filter, has_sample_id ? origin->cpu : 0);
}
