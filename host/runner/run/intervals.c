#include "run/intervals.h"

#include <inttypes.h>
#include <time.h>

#include "delivery/findings.h"
#include "delivery/forgetting.h"
#include "run/forgetting.h"
#include "run/interval_notes.h"
#include "run/interval_outputs.h"
#include "run/schedule.h"
#include "stacks/forgetting.h"
#include "util/os/perf_clock.h"

/* What is kept of each plugin from one interval to the next. */
struct course {
    struct interval_output output;
    /* Its own gaps in the earlier intervals. */
    struct gaps gaps;
};

struct intervals {
    struct schedule schedule;
    /* When the first interval starts, on the recording's clock; 0 until that is known. */
    uint64_t origin;
    /* Whether an earlier sample can still move it. */
    bool awaits_sample;
    /* By the header, or else when recording began. */
    uint64_t presumed_origin;
    /* The recording's clock and the wall clock, read together. */
    struct clock_pair clocks;
    uint64_t settled_time;
    ARRAY(struct course) courses;
    /* Those of the recording, as far as the reader has been made to restart them. */
    struct gaps gaps;
    struct interval_notes notes;
    struct forgetting forgetting;
};

static struct clock_pair clocks_now(const struct recording *recording)
{
    const int32_t clock = recorded_clock(recording);
    return clock < 0 ? perf_clock_now() : (struct clock_pair){read_clock(clock), read_clock(CLOCK_REALTIME)};
}

static struct error *check_recording(const struct run *run, struct clock_pair clocks)
{
    const struct recording *recording = run->session->recording;
    uint64_t fields = 0;
    for (size_t at = 0; at < recording->events.count; at++)
        fields |= recording->events.items[at]->view.fields;
    if (!(fields & PH_FIELD_TIME))
        return error_failed("--interval needs each sample's time, which %s does not have.\nRecord with: perf record -T",
                            recording->label);
    EACH_INSTANCE(instance, run) {
        if (!clocks.wall && pattern_has_time(path_of_result(instance->choice)))
            return error_failed("{time} needs the time of day, which %s does not have.\n"
                                "Use {n}, or record with: perf record -k monotonic",
                                recording->label);
    }
    return NULL;
}

/* The first file is named before the origin is known. If that turns out to be earlier, the names do not follow it, for
 * a later file would get the name of the first. */
static struct pattern_values values_of_names(const struct run *run)
{
    const struct intervals *intervals = run->intervals;
    const uint64_t origin = MAX(intervals->origin, intervals->presumed_origin);
    const uint64_t first_time = intervals->clocks.wall + (origin - intervals->clocks.clock);
    return (struct pattern_values){intervals->schedule.number, saturating_add(first_time, intervals->schedule.start),
                                   intervals->schedule.length};
}

static void enter_interval(struct run *run, size_t plugin)
{
    struct intervals *intervals = run->intervals;
    struct instance *instance = run->instances.items[plugin];
    struct interval *interval = &instance->toolkit.interval;
    interval->number = intervals->schedule.number;
    interval->start = intervals->schedule.start;
    interval->end = intervals->schedule.end;
    interval->origin = intervals->origin;
    if (!interval->has_own_file || instance->phase == INSTANCE_FAILED)
        return;
    interval->output_has_rows = false;
    interval_output_open_file(&intervals->courses.items[plugin].output, instance, &run->results[plugin].state_file,
                              values_of_names(run));
}

struct error *intervals_start(struct run *run)
{
    const struct recording *recording = run->session->recording;
    const bool is_recorded_now = is_live(run->settings);
    const struct clock_pair clocks = is_recorded_now ? clocks_now(recording)
                                                     : (struct clock_pair){recording->view.clock_time_reference,
                                                                           recording->view.wall_time_reference};
    TRY(check_recording(run, clocks));
    struct intervals *intervals = run->intervals = NEW(struct intervals);
    intervals->schedule = (struct schedule){.length = run->settings->interval, .end = run->settings->interval};
    intervals->clocks = clocks;
    intervals->origin = is_recorded_now ? clocks.clock : 0;
    intervals->awaits_sample = true;
    intervals->presumed_origin = recording->view.first_sample_time ?: clocks.clock;
    intervals->forgetting = forgetting_new();
    run->reader->has_gaps_in_parts = true;
    for (size_t at = 0; at < run->instances.count; at++) {
        struct course *course = ARRAY_REACH(&intervals->courses, at);
        intervals->notes.are_held |= interval_output_start(&course->output, run->instances.items[at]);
        enter_interval(run, at);
    }
    intervals->notes.are_held &= messages_go_to_terminal();
    interval_notes_start(&intervals->notes);
    return NULL;
}

static bool takes_part(const struct run *run, size_t plugin)
{
    return run->instances.items[plugin]->phase != INSTANCE_FAILED && !run->results[plugin].is_complete;
}

static void make_last(struct run *run, size_t plugin, uint64_t end)
{
    struct instance *instance = run->instances.items[plugin];
    instance->toolkit.interval.end = end;
    instance->toolkit.interval.has_next = instance->toolkit.interval.is_followed_in_output = false;
    interval_output_stop_redrawing(&run->intervals->courses.items[plugin].output, instance);
}

/* A plugin that has stopped gets no further interval. */
static void finish_interval(struct run *run, size_t plugin)
{
    struct instance *instance = run->instances.items[plugin];
    struct interval *interval = &instance->toolkit.interval;
    interval->has_next = true;
    interval->is_followed_in_output = !interval->has_own_file;
    if (instance->phase == INSTANCE_STOPPED) {
        make_last(run, plugin, interval->end);
    } else if (lives_through_intervals(run->settings, instance->choice)) {
        instance_end_interval(instance);
        return;
    } else {
        subscribers_remove(&run->subscribers, instance);
    }
    instance_finish(instance);
}

static void leave_interval(struct run *run, size_t plugin)
{
    struct instance *instance = run->instances.items[plugin];
    struct course *course = &run->intervals->courses.items[plugin];
    const struct reader_counts *counts = &run->reader->counts;
    run->results[plugin].is_complete = !instance->toolkit.interval.has_next;
    if (instance->toolkit.interval.is_followed_in_output)
        interval_output_show(&course->output, instance, counts->samples > counts->filtered_samples);
    gaps_merge(&course->gaps, &instance->toolkit.gaps, ALL_ASPECTS);
    gaps_free(&instance->toolkit.gaps);
}

/* The parts are of one recording. */
static void add_part(struct gaps *total, const struct gaps *part)
{
    gaps_merge(total, part, ALL_ASPECTS);
    total->recordings = MIN(total->recordings, 1);
    for (size_t at = 0; at < total->list.count; at++)
        total->list.items[at].recordings = MIN(total->list.items[at].recordings, 1);
}

static void put_gaps_aside(struct run *run)
{
    add_part(&run->intervals->gaps, run_find_gaps(run));
    reader_restart_gaps(run->reader);
    gaps_free(&run->gaps);
    run->has_found_gaps = false;
    run->covered = (struct coverage){0};
}

/* Also for one that has stopped or failed, whose `destroy` may use its ids. */
static void end_lives(struct run *run)
{
    for (size_t at = 0; at < run->instances.count; at++) {
        struct instance *instance = run->instances.items[at];
        if (!takes_part(run, at) || !lives_through_intervals(run->settings, instance->choice))
            instance_end_life(instance);
    }
}

static void begin_interval(struct run *run, size_t plugin)
{
    struct instance *instance = run->instances.items[plugin];
    enter_interval(run, plugin);
    if (instance->phase == INSTANCE_FAILED || lives_through_intervals(run->settings, instance->choice))
        return;
    instance_start_life(instance);
    run_begin_plugin(run, instance);
}

static void each_taking_part(struct run *run, void (*step)(struct run *run, size_t plugin))
{
    for (size_t at = 0; at < run->instances.count; at++)
        if (takes_part(run, at))
            step(run, at);
}

/* A plugin that lives on may have stopped or failed while it was subscribed. */
static void recount_subscribers(struct run *run)
{
    run->subscribers.size = 0;
    for (size_t at = 0; at < run->instances.count; at++) {
        struct instance *instance = run->instances.items[at];
        run->subscribers.size++;
        if (!takes_part(run, at) || instance->phase != INSTANCE_RUNNING)
            subscribers_remove(&run->subscribers, instance);
    }
}

static void change_interval(struct run *run, uint64_t time)
{
    struct intervals *intervals = run->intervals;
    each_taking_part(run, finish_interval);
    run_write_results(run);
    each_taking_part(run, leave_interval);
    const bool forgets = forgetting_is_due(&intervals->forgetting, run);
    /* A frame's samples count as nameless only while it has no name. */
    if (forgets || run->has_found_gaps || frames_may_be_renamed(run->session->frames))
        put_gaps_aside(run);
    end_lives(run);
    if (forgets)
        run_forget(run, &intervals->forgetting);
    intervals->notes.round++;
    cgroups_forget_idle(&run->session->machine->cgroups);
    if (schedule_advance(&intervals->schedule, time))
        note("interval %" PRIu64 " stands for %" PRIu64 " intervals in a row without a record.",
             intervals->schedule.number,
             (intervals->schedule.end - intervals->schedule.start) / intervals->schedule.length);
    each_taking_part(run, begin_interval);
    recount_subscribers(run);
}

static NEVER_INLINE void reach_time(struct run *run, uint64_t time)
{
    const uint64_t *offset = guard.offset;
    guard.offset = NULL;
    reader_suspend(run->reader);
    reader_refresh_names(run->reader);
    run->intervals->awaits_sample = false;
    while (run->subscribers.size && schedule_is_over(&run->intervals->schedule, time))
        change_interval(run, time);
    reader_resume(run->reader);
    guard.offset = offset;
}

/* On the recording's clock; 0 if there is no news. */
static uint64_t take_settled_time(struct run *run)
{
    const uint64_t settled = run->reader->settled_time;
    if (settled == run->intervals->settled_time)
        return 0;
    run->intervals->settled_time = settled;
    const uint64_t now = clocks_now(run->session->recording).clock;
    return now - MIN(now, read_clock(CLOCK_MONOTONIC) - settled);
}

static void see_first_sample(struct run *run, uint64_t time)
{
    struct intervals *intervals = run->intervals;
    intervals->awaits_sample = false;
    intervals->origin = intervals->origin ? MIN(intervals->origin, time) : time;
    EACH_INSTANCE(instance, run)
        instance->toolkit.interval.origin = intervals->origin;
}

void intervals_see_record(struct run *run, const ph_record *record)
{
    struct intervals *intervals = run->intervals;
    const bool is_sample = record->kind == PH_RECORD_SAMPLE;
    const ph_sample *origin = is_sample ? record->as.sample : run->session->origin;
    const uint64_t time = UNLIKELY(record->kind == PH_RECORD_PAUSE)  ? take_settled_time(run)
                          : origin && origin->fields & PH_FIELD_TIME ? origin->time
                                                                     : 0;
    if (UNLIKELY(intervals->awaits_sample) && is_sample && time)
        see_first_sample(run, time);
    if (!intervals->origin || time < intervals->origin)
        return;
    const uint64_t elapsed = MIN(time - intervals->origin, INT64_MAX);
    if (UNLIKELY(schedule_is_over(&intervals->schedule, elapsed)))
        reach_time(run, elapsed);
    intervals->schedule.latest = MAX(intervals->schedule.latest, elapsed);
}

static void stop_plugin(struct run *run, size_t plugin)
{
    make_last(run, plugin, MIN(run->intervals->schedule.latest, run->intervals->schedule.end));
}

void intervals_stop(struct run *run)
{
    reader_refresh_names(run->reader);
    each_taking_part(run, stop_plugin);
}

void intervals_sum_up(struct run *run)
{
    struct intervals *intervals = run->intervals;
    interval_notes_end(&intervals->notes);
    if (!run_has_results(run))
        return;
    run_find_gaps(run);
    add_part(&run->gaps, &intervals->gaps);
    for (size_t at = 0; at < run->instances.count; at++)
        gaps_merge(&run->instances.items[at]->toolkit.gaps, &intervals->courses.items[at].gaps, ALL_ASPECTS);
}

void intervals_free(struct intervals *intervals)
{
    if (!intervals)
        return;
    for (size_t at = 0; at < intervals->courses.count; at++) {
        interval_output_free(&intervals->courses.items[at].output);
        gaps_free(&intervals->courses.items[at].gaps);
    }
    free(intervals->courses.items);
    gaps_free(&intervals->gaps);
    schedule_free(&intervals->schedule);
    free(intervals);
}
