/* Beginning the plugins, and taking a recording to them from its first record to its last. */
#include "output/output.h"
#include "plugin/handlers.h"
#include "run/intervals.h"
#include "run/opening.h"
#include "session/fields.h"
#include "stacks/frames.h"
#include "system/progress.h"
#include "util/os/perf_clock.h"

enum { RECORDS_BETWEEN_LOOKS = 1 << 10, MEGABYTE = 1000 * 1000 };

/* A plugin's later life gets the header as its first did. */
static void tell_newest_of_header(struct run *run, const struct instance *instance)
{
    struct subscribers *subscribers = &run->subscribers;
    if (!instance->script.process_file_header)
        return;
    const size_t last = subscribers->slots[SLOT_FILE_HEADER].count - 1;
    const ph_status status =
        listener_call(&subscribers->slots[SLOT_FILE_HEADER].items[last], &run->session->recording->header);
    subscribers_settle(subscribers, SLOT_FILE_HEADER, last, status);
}

void run_begin_plugin(struct run *run, struct instance *instance)
{
    bool has_handlers = false;
    if (instance->phase == INSTANCE_FAILED)
        return;
    struct error *error = require_fields(run->session->recording, instance->name, instance->requests.needs)
                              ?: handlers_bind(instance, &has_handlers);
    if (error)
        instance_fail(instance, error);
    instance_begin(instance);
    if (instance->phase != INSTANCE_RUNNING)
        return;
    subscribers_add(&run->subscribers, instance, has_handlers);
    const uint32_t flags = instance->choice->plugin->descriptor.flags;
    if (flags & (PH_PLUGIN_USES_SYMBOLS | PROFILE_FLAGS))
        frames_enable_prefetch(run->session->frames);
    if (flags & PH_PLUGIN_USES_LINES)
        frames_expect_lookups(run->session->frames, LOOK_UP_LINES);
    if (instance->toolkit.interval.number)
        tell_newest_of_header(run, instance);
}

/* A live run's buffer may never fill, so this is where its plugins learn that their reader is gone. */
static void flush_round(struct run *run)
{
    run_flush_outputs(run);
    EACH_INSTANCE(instance, run) {
        if (instance->phase != INSTANCE_RUNNING || !instance->output->failure)
            continue;
        instance_check_output(instance);
        instance_settle(instance, PH_CONTINUE);
        subscribers_remove(&run->subscribers, instance);
    }
}

static void show_progress(struct run *run, struct progress *progress)
{
    EACH_INSTANCE(instance, run) {
        if (instance->output->is_terminal && instance->output->has_written)
            *progress = (struct progress){0};
    }
    uint64_t done;
    uint64_t total;
    order_progress(run->reader->order, &done, &total);
    progress_show(progress, done / MEGABYTE, total / MEGABYTE, "MB read");
}

static uint32_t wanted_records(const struct subscribers *subscribers)
{
    const bool wants_raw = subscribers->slots[SLOT_EVENT_HEADER].count || subscribers->slots[SLOT_RAW_DATA].count;
    return PH_READ_DROPPED | (wants_raw ? PH_READ_RAW : 0) | (subscribers->slots[SLOT_AUX].count ? PH_READ_AUX : 0);
}

/* For all but a sample that the filters keep. */
static void deliver_other(struct run *run, const ph_record *record)
{
    struct subscribers *subscribers = &run->subscribers;
    if (record->kind == PH_RECORD_SAMPLE) {
        subscribers_tell(subscribers, SLOT_DROPPED_SAMPLE, record->as.sample);
    } else if (record->kind == PH_RECORD_PAUSE) {
        flush_round(run);
    } else if (record->kind == PH_RECORD_RAW) {
        subscribers_tell(subscribers, SLOT_EVENT_HEADER, record->as.raw);
        subscribers_tell(subscribers, SLOT_RAW_DATA, record->as.raw);
    } else {
        subscribers_tell(subscribers, SLOT_ANY_RECORD, record);
        if (!(record->flags & PH_DROPPED_BY_FILTER))
            subscribers_tell(subscribers, (enum slot)record->kind, record->as.comm);
    }
}

/* Gives samples to their only listener, from `record` on, and returns the first record that it leaves to the caller. */
static NEVER_INLINE const ph_record *deliver_to_one(struct run *run, const ph_record *record, size_t *left)
{
    struct subscribers *subscribers = &run->subscribers;
    const enum slot slot = subscribers->slots[SLOT_SAMPLE].count ? SLOT_SAMPLE : SLOT_HANDLERS;
    const struct listener listener = subscribers->slots[slot].items[0];
    ph_recording_reader *reader = run->reader;
    size_t count = *left;
    for (; record && record->kind == PH_RECORD_SAMPLE && !record->flags && count > 1; count--) {
        const ph_status status = listener_call(&listener, record->as.sample);
        if (UNLIKELY(status != PH_CONTINUE || listener.instance->fault) &&
            subscribers_settle(subscribers, slot, 0, status))
            return subscribers->size ? ph_recording_next(reader) : NULL;
        record = ph_recording_next(reader);
    }
    *left = count;
    return record;
}

static ALWAYS_INLINE void deliver(struct run *run, const ph_record *record)
{
    if (LIKELY(record->kind == PH_RECORD_SAMPLE && !record->flags)) {
        subscribers_tell(&run->subscribers, SLOT_SAMPLE, record->as.sample);
        subscribers_tell(&run->subscribers, SLOT_HANDLERS, record->as.sample);
    } else {
        deliver_other(run, record);
    }
}

/* These two return whether there may be more. */
static bool deliver_some(struct run *run)
{
    struct subscribers *subscribers = &run->subscribers;
    ph_recording_reader *reader = run->reader;
    reader->wanted = wanted_records(subscribers);
    for (size_t left = RECORDS_BETWEEN_LOOKS; left; left--) {
        const ph_record *record = subscribers->size ? ph_recording_next(reader) : NULL;
        if (subscribers->slots[SLOT_SAMPLE].count + subscribers->slots[SLOT_HANDLERS].count == 1)
            record = deliver_to_one(run, record, &left);
        if (UNLIKELY(!record))
            return false;
        deliver(run, record);
    }
    return true;
}

static NEVER_INLINE bool deliver_some_in_intervals(struct run *run)
{
    for (size_t left = RECORDS_BETWEEN_LOOKS; left; left--) {
        run->reader->wanted = wanted_records(&run->subscribers);
        const ph_record *record = run->subscribers.size ? ph_recording_next(run->reader) : NULL;
        if (UNLIKELY(!record))
            return false;
        intervals_see_record(run, record);
        deliver(run, record);
    }
    return true;
}

static void deliver_records(struct run *run, struct read_options options)
{
    struct progress progress = progress_start(options.alone && options.descriptor < 0);
    subscribers_tell(&run->subscribers, SLOT_FILE_HEADER, &run->session->recording->header);
    guard.offset = &run->session->offset;
    while (run->intervals ? deliver_some_in_intervals(run) : deliver_some(run))
        show_progress(run, &progress);
    progress_end(&progress);
    guard.offset = NULL;
}

static void begin(struct run *run, struct read_options options, bool has_intervals)
{
    guard.recording = run->session->recording->label;
    run->error = open_recording(run, options) ?: has_intervals ? intervals_start(run) : NULL;
    if (run->error)
        return;
    EACH_INSTANCE(instance, run)
        run_begin_plugin(run, instance);
}

void run_begin(struct run *run, struct read_options options)
{
    begin(run, options, false);
}

/* Tasks that a live run only watches may be quiet at both of its ends. A command starts and ends with a record. */
static void cover_quiet_ends(struct run *run, struct read_options options, uint64_t start)
{
    const struct settings *settings = run->settings;
    if (!options.watches_others || run->session->recording->view.clock_id != CLOCK_MONOTONIC)
        return;
    const uint64_t end =
        settings->duration ? MIN(read_clock(CLOCK_MONOTONIC), start + settings->duration) : run->reader->settled_time;
    EACH_INSTANCE(instance, run) {
        toolkit_see_time(&instance->toolkit, start);
        toolkit_see_time(&instance->toolkit, end);
    }
}

void run_read(struct run *run, struct read_options options)
{
    begin(run, options, run->settings->interval);
    const uint64_t start = read_clock(CLOCK_MONOTONIC);
    if (!run->error)
        deliver_records(run, options);
    reader_end(run->reader);
    if (run->error)
        return;
    run->error = run->reader->error;
    run->reader->error = NULL;
    cover_quiet_ends(run, options, start);
    if (run->intervals)
        intervals_stop(run);
    for (size_t at = 0; at < run->instances.count && run_has_results(run); at++)
        if (!run->results[at].is_complete)
            instance_finish(run->instances.items[at]);
}
