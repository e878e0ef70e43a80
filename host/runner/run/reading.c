/* Beginning the plugins, and taking a recording to them from its first record to its last. */
#include <inttypes.h>

#include "order/reader.h"
#include "output/output.h"
#include "plugin/handlers.h"
#include "run/opening.h"
#include "session/fields.h"
#include "stacks/frames.h"
#include "system/progress.h"
#include "util/os/mapping.h"

enum { BYTES_BETWEEN_LOOKS = 1 << 20, MEGABYTE = 1000 * 1000 };

static void begin_plugin(struct run *run, struct instance *instance)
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
    subscribers_add(&run->dispatcher.subscribers, instance, has_handlers);
    if (instance->choice->plugin->descriptor.flags & (PH_PLUGIN_USES_SYMBOLS | PROFILE_FLAGS))
        frames_enable_prefetch(run->session->frames);
}

/* A live run's buffer may never fill, so this is where its plugins learn that their reader is gone. */
static void flush_round(struct run *run)
{
    /* A sample's files are opened when its stack is found, and may soon be gone. */
    stack_queue_flush(run->session->stack_queue);
    run_flush_outputs(run);
    EACH_INSTANCE(instance, run) {
        if (instance->phase != INSTANCE_RUNNING || !instance->output->failure)
            continue;
        instance_check_output(instance);
        instance_settle(instance, PH_CONTINUE);
        subscribers_remove(&run->dispatcher.subscribers, instance);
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
    reader_progress(run->reader, &done, &total);
    progress_show(progress, done / MEGABYTE, total / MEGABYTE, "MB read");
}

static void deliver_records(struct run *run, struct read_options options)
{
    uint64_t done;
    uint64_t total;
    reader_progress(run->reader, &done, &total);
    struct progress progress = progress_start(options.alone && options.descriptor < 0);
    size_t since_look = 0;
    struct span span;
    while (dispatch_goes_on(&run->dispatcher)) {
        run->read_to_end = !reader_next(run->reader, &span);
        if (run->read_to_end)
            break;
        dispatch_span(&run->dispatcher, &span);
        /* Whoever watches a recording that is still being made should not wait for a buffer to fill. */
        if (!total && span.begin->type == RECORD_FINISHED_ROUND)
            flush_round(run);
        since_look += (size_t)(span.end - span.begin) * sizeof *span.begin;
        if (UNLIKELY(since_look >= BYTES_BETWEEN_LOOKS)) {
            since_look = 0;
            show_progress(run, &progress);
        }
    }
    progress_end(&progress);
}

static struct error *take_reading_error(struct run *run)
{
    struct error *error = run->dispatcher.error;
    const struct tally *tally = &run->dispatcher.tally;
    run->dispatcher.error = NULL;
    if (!error && run->read_to_end)
        error = reader_take_error(run->reader);
    if (error || tally->bad_records)
        check_mappings(NULL);
    if (!tally->bad_records)
        return error;
    if (!error)
        error = error_damaged("%s is damaged.", run->session->recording->label);
    append_format(&error->message,
                  "\nRecords skipped for being too short or of no known event: %" PRIu64
                  ", the first at offset %" PRIu64 ".",
                  tally->bad_records, tally->first_bad_offset);
    return error;
}

void run_begin(struct run *run, struct read_options options)
{
    guard.recording = run->session->recording->label;
    run->error = open_recording(run, options);
    if (run->error)
        return;
    EACH_INSTANCE(instance, run)
        begin_plugin(run, instance);
}

void run_read(struct run *run, struct read_options options)
{
    struct dispatcher *dispatcher = &run->dispatcher;
    run_begin(run, options);
    if (!run->error) {
        subscribers_tell(&dispatcher->subscribers, SLOT_FILE_HEADER, &run->session->recording->header);
        guard.offset = &run->session->offset;
        deliver_records(run, options);
        dispatch_rest(dispatcher);
        if (dispatcher->itrace && dispatch_goes_on(dispatcher))
            dispatch_check(dispatcher, itrace_finish(dispatcher->itrace, &run->trace_complaint));
        stack_queue_flush(run->session->stack_queue);
        stacks_end_searches(run->session->stacks);
        guard.offset = NULL;
        run->error = take_reading_error(run);
        for (size_t at = 0; at < run->instances.count && run_has_results(run); at++)
            instance_finish(run->instances.items[at]);
    }
    if (run->reader)
        reader_stop(run->reader);
}
