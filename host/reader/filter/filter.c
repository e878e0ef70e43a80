#include "filter/filter.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "filter/filter_lists.h"
#include "filter/name_filter.h"
#include "filter/sample_times.h"
#include "filter/time_ranges.h"

#define SECONDS_FORMAT "%" PRIu64 ".%06" PRIu64
#define AS_SECONDS(time) (time) / NANOSECONDS_PER_SECOND, (time) % NANOSECONDS_PER_SECOND / 1000

/* An empty list keeps everything. */
struct filter {
    struct session *session;
    struct number_set pids;
    struct number_set tids;
    struct number_set cpus;
    struct time_ranges times;
    /* The times count from the first sample, which has not come yet. */
    bool times_await_start;
    struct name_filter names;
    struct strings events;
    struct filter_extras extras;
    /* The answer of the extra stages for the latest sample. */
    bool extras_refused;

    verdicts by_event;
    uint64_t samples_judged;
    bool any_passed;
    uint64_t last_time;
};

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
    if (options->events)
        TRY(name_list_parse(&filter->events, "--event", options->events, QUOTED_BY_SLASHES));
    return NULL;
}

static bool any_given(const struct filter_options *options)
{
    return options->pids || options->tids || options->comms || options->cpus || options->time || options->dsos ||
           options->symbols || options->in_stack || options->events;
}

struct error *filter_new(struct session *session, struct filter_extras extras)
{
    const struct read_settings *settings = session->settings;
    if (!any_given(&settings->filters) && !extras.early && !extras.late)
        return NULL;
    struct filter *filter = NEW(struct filter);
    filter->session = filter->names.session = session;
    filter->extras = extras;
    struct error *error = parse_options(filter, &settings->filters);
    if (error)
        filter_free(filter);
    else
        session->filter = filter;
    return error;
}

void filter_free(struct filter *filter)
{
    if (!filter)
        return;
    number_set_free(&filter->pids);
    number_set_free(&filter->tids);
    number_set_free(&filter->cpus);
    time_ranges_free(&filter->times);
    name_filter_free(&filter->names);
    strings_free(&filter->events);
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

static bool can_be_read_twice(const ph_recording *recording)
{
    struct stat status;
    return strcmp(recording->path, "-") != 0 && stat(recording->path, &status) == 0 &&
           (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
}

static struct error *settle_percentages(struct filter *filter, struct recording *recording)
{
    uint64_t first = recording->view.first_sample_time;
    uint64_t last = recording->view.last_sample_time;
    if (!last && can_be_read_twice(&recording->view))
        TRY(find_sample_times(recording->view.path, &first, &last));
    else if (!last)
        return error_failed("--time in percent needs the time of the last sample, which %s tells only at its end.\n"
                            "Give times from the start, such as --time +1s,+2s, or save the recording to a file.",
                            recording->label);
    if (!last && recording->events.count &&
        recording->events.items[recording->events.count - 1]->view.flags & PH_EVENT_SYNTHESIZED)
        return error_failed(
            "--time in percent needs the time of the last sample, and %s has a trace in place of samples.\n"
            "Give times from the start, such as --time +1ms,+2ms.",
            recording->label);
    time_ranges_anchor(&filter->times, first, last);
    return NULL;
}

static struct error *settle_times(struct filter *filter, struct recording *recording)
{
    if (!some_event_has(recording, PH_FIELD_TIME))
        return error_failed("--time needs each sample's time, which %s does not have.\nRecord with: perf record -T",
                            recording->label);
    if (filter->times.in_percent)
        return settle_percentages(filter, recording);
    const bool is_relative = filter->times.from_start || filter->extras.times_are_relative;
    filter->times_await_start = is_relative && !recording->view.first_sample_time;
    if (is_relative && !filter->times_await_start)
        time_ranges_anchor(&filter->times, recording->view.first_sample_time, 0);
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
    struct recording *recording = filter->session->recording;
    if (filter->cpus.spans.count)
        TRY(check_cpus(filter, recording));
    if (filter->times.list.count)
        TRY(settle_times(filter, recording));
    for (size_t i = 0; i < filter->events.by_id.count; i++)
        TRY(check_event_pattern(filter->events.by_id.items[i], recording));
    return NULL;
}

static void report_empty_result(const struct filter *filter)
{
    const struct recording *recording = filter->session->recording;
    const uint64_t first = recording->view.first_sample_time;
    const uint64_t last = MAX(filter->last_time, first);
    AUTO_FREE char *times = must_copy("");
    if (filter->times.list.count)
        append_format(&times,
                      "\nThey lie from " SECONDS_FORMAT " to " SECONDS_FORMAT
                      " on its clock, which is --time +0s,+" SECONDS_FORMAT "s.",
                      AS_SECONDS(first), AS_SECONDS(last), AS_SECONDS(last - first));
    account_report(recording->account, &(struct gap){GAP_NOTHING_KEPT, .subject = recording->label, .detail = times,
                                                     .amounts = {filter->samples_judged}});
}

void filter_account(const struct session *session)
{
    if (session->filter)
        name_filter_match_the_rest(&session->filter->names);
    wanted_names_report(session->settings->wanted_names, session->recording->account);
}

void filter_end(struct filter *filter)
{
    name_filter_match_the_rest(&filter->names);
    if (filter->samples_judged && !filter->any_passed)
        report_empty_result(filter);
}

void filter_forget_ids(struct filter *filter)
{
    if (!filter)
        return;
    name_filter_match_the_rest(&filter->names);
    name_filter_forget_verdicts(&filter->names);
}

bool filter_has_extra_stages(const struct filter *filter)
{
    return filter && (filter->extras.early || filter->extras.late);
}

static bool judge_event(const struct filter *filter, ph_event_id event)
{
    const char *name = filter->session->recording->events.items[event]->view.name;
    for (size_t i = 0; i < filter->events.by_id.count; i++)
        if (event_name_matches(filter->events.by_id.items[i], name))
            return true;
    return false;
}

bool filter_keeps_event(struct filter *filter, ph_event_id event)
{
    return !filter || !filter->events.by_id.count || RECALL(&filter->by_event, event, judge_event(filter, event));
}

static bool keeps_cpu(const struct filter *filter, int32_t cpu)
{
    return !filter->cpus.spans.count || cpu == -1 || number_set_contains(&filter->cpus, cpu);
}

bool filter_keeps_time(const struct filter *filter, uint64_t time)
{
    return !filter || !filter->times.list.count || !time ||
           (!filter->times_await_start && time_ranges_contain(&filter->times, time));
}

uint64_t filter_time_within(const struct filter *filter, uint64_t start, uint64_t end)
{
    if (!filter || !filter->times.list.count)
        return end > start ? end - start : 0;
    return filter->times_await_start ? 0 : time_ranges_overlap(&filter->times, start, end);
}

static bool keeps_task(struct filter *filter, int32_t pid, int32_t tid, ph_comm_id comm)
{
    return (!filter->pids.spans.count || number_set_contains(&filter->pids, pid)) &&
           (!filter->tids.spans.count || number_set_contains(&filter->tids, tid)) &&
           name_filter_keeps_comm(&filter->names, comm);
}

static bool keeps_thread(struct filter *filter, const ph_sample *sample)
{
    const ph_thread *thread = &filter->session->machine->threads.items[sample->thread]->view;
    return keeps_task(filter, thread->pid, thread->tid, sample->comm);
}

bool filter_keeps_for_task(struct filter *filter, const ph_sample *sample, int32_t pid, int32_t tid, ph_comm_id comm)
{
    if (!filter)
        return true;
    const bool passes = !filter->extras_refused && filter_keeps_time(filter, sample->time) &&
                        filter_keeps_event(filter, sample->event) && keeps_cpu(filter, sample->cpu) &&
                        keeps_task(filter, pid, tid, comm) && name_filter_keeps_code(&filter->names, sample);
    filter->any_passed |= passes;
    return passes;
}

bool filter_keeps_at_any_time(struct filter *filter, const ph_sample *sample)
{
    return !filter || (keeps_cpu(filter, sample->cpu) && keeps_thread(filter, sample) &&
                       name_filter_keeps_code(&filter->names, sample));
}

/* A plugin that never sees the first sample can still count from it. */
static void note_time(struct filter *filter, uint64_t time)
{
    ph_recording *recording = &filter->session->recording->view;
    filter->last_time = MAX(filter->last_time, time);
    if (LIKELY(recording->first_sample_time) || !time)
        return;
    recording->first_sample_time = time;
    if (filter->times_await_start)
        time_ranges_anchor(&filter->times, time, 0);
    filter->times_await_start = false;
}

static bool passes_options(struct filter *filter, const ph_sample *sample)
{
    const bool passes = filter_keeps_time(filter, sample->time) && filter_keeps_event(filter, sample->event) &&
                        filter_keeps_at_any_time(filter, sample);
    filter->samples_judged++;
    filter->any_passed |= passes;
    return passes;
}

struct error *filter_sample(struct filter *filter, const ph_sample *sample, bool *keep)
{
    *keep = true;
    note_time(filter, sample->time);
    if (filter->extras.early) {
        const bool doomed = !keeps_thread(filter, sample) || !name_filter_keeps_code(&filter->names, sample);
        TRY(filter->extras.early(filter->extras.context, sample, doomed, keep));
    }
    filter->extras_refused = !*keep;
    *keep = *keep && passes_options(filter, sample);
    if (*keep && filter->extras.late) {
        TRY(filter->extras.late(filter->extras.context, sample, false, keep));
        filter->extras_refused = !*keep;
    }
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
