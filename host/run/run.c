#include "run/run.h"

#include <errno.h>
#include <inttypes.h>

#include "filter/filter.h"
#include "order/reader.h"
#include "output/output.h"
#include "plugin/handlers.h"
#include "run/state_file.h"
#include "run/summary.h"
#include "session/fields.h"
#include "stacks/frames.h"
#include "trace/tracing.h"
#include "util/os/progress.h"

enum { BYTES_BETWEEN_LOOKS = 1 << 20, MEGABYTE = 1000 * 1000 };

#define EACH_INSTANCE(instance, run)                                    \
    for (struct instance **next_ = (run)->instances.items, *(instance); \
         next_ < (run)->instances.items + (run)->instances.count && ((instance) = *next_); next_++)

struct run *run_new(const struct settings *settings, struct binary_cache *binary_cache, const char *path,
                    struct output **outputs)
{
    struct run *run = NEW(struct run);
    run->session = run->dispatcher.session = session_new(settings, binary_cache, path);
    for (size_t at = 0; at < settings->plugins.count; at++)
        *ARRAY_PUSH(&run->instances) = instance_new(run->session, &settings->plugins.items[at], outputs[at]);
    return run;
}

bool run_configure(struct run *run)
{
    bool any_left = false;
    EACH_INSTANCE(instance, run) {
        instance->phase = INSTANCE_CONFIGURING;
        instance_call(instance, instance->script.configure, "configure");
        if (instance->phase == INSTANCE_CONFIGURING)
            instance->phase = INSTANCE_RUNNING;
        if (instance->outcome == EXIT_USAGE)
            return false;
        any_left |= instance->phase != INSTANCE_FAILED;
    }
    return any_left;
}

static void name_tracepoints(struct session *session)
{
    for (size_t at = 0; at < session->recording->events.count; at++) {
        struct event *event = session->recording->events.items[at];
        const bool nameless = !event->named && event->attr.type == PH_EVENT_TYPE_TRACEPOINT;
        const char *name = nameless ? tracing_event_name(session->tracing, event->attr.config) : NULL;
        if (name)
            recording_name_event(session->recording, event, name);
    }
}

/* What one plugin requests must not change another's answers unasked. */
static struct error *agree_on_decoding(const struct run *run, const char **options)
{
    const struct instance *first = run->instances.items[0];
    *options = first->requests.itrace;
    EACH_INSTANCE(instance, run) {
        if (strcmp(instance->requests.itrace ?: "default", *options ?: "default") != 0)
            return error_usage(
                "%s and %s would decode the trace differently.\nChoose for both with --itrace, or run them apart.",
                first->name, instance->name);
    }
    return NULL;
}

static struct error *agree_on_order(const struct run *run, bool *file_order)
{
    const struct instance *first = run->instances.items[0];
    *file_order = first->requests.file_order;
    EACH_INSTANCE(instance, run) {
        if (instance->requests.file_order != *file_order)
            return error_usage(
                "%s and %s want the records in different orders.\nPass --order file for both, or run them apart.",
                first->name, instance->name);
    }
    return NULL;
}

static struct error *open_trace(struct run *run)
{
    struct session *session = run->session;
    const record_header *info = reader_trace_info(run->reader);
    if (!info)
        return NULL;
    struct cursor body = record_body(info, session->recording->swapped);
    run->dispatcher.aux_kind = cursor_u32(&body);
    const char *options = session->settings->itrace;
    if (session->settings->no_itrace)
        return NULL;
    if (!options)
        TRY(agree_on_decoding(run, &options));
    return itrace_open(info, options, session->recording, session->machine, session->symbolizer,
                       dispatch_itrace_sink(&run->dispatcher), &run->dispatcher.itrace);
}

static struct error *open_recording(struct run *run, struct read_options options)
{
    struct session *session = run->session;
    struct reader_options reading = {options.descriptor, session->settings->file_order, options.alone};
    if (!reading.file_order)
        TRY(agree_on_order(run, &reading.file_order));
    if (options.descriptor >= 0) {
        session->recording->view.flags |= PH_RECORDING_LIVE;
        session->recording->label = "the live recording";
    }
    TRY(filter_new(session, &run->filter));
    TRY(reader_open(session->recording, reading, &run->reader));
    run->dispatcher.layouts = reader_layouts(run->reader);
    run->dispatcher.filter = run->filter;
    name_tracepoints(session);
    TRY(open_trace(run));
    if (!run->filter)
        return NULL;
    EACH_INSTANCE(instance, run) {
        if (filter_uses_stdio(run->filter) && instance->output->stream == stdout)
            run->dispatcher.filter_output = instance->output;
    }
    return filter_begin(run->filter);
}

static void begin_plugin(struct run *run, struct instance *instance)
{
    bool has_handlers = false;
    if (instance->phase == INSTANCE_FAILED)
        return;
    struct error *error = require_fields(run->session->recording, instance->name, instance->requests.needs)
                              ?: handlers_bind(instance, &has_handlers);
    if (error)
        instance_fail(instance, error);
    instance_call(instance, instance->script.begin, "begin");
    if (instance->phase != INSTANCE_RUNNING)
        return;
    subscribers_add(&run->dispatcher.subscribers, instance, has_handlers);
    if (instance->choice->plugin->descriptor.flags & PH_PLUGIN_USES_SYMBOLS)
        frames_enable_prefetch(run->session->frames);
}

static void flush_outputs(struct run *run)
{
    EACH_INSTANCE(instance, run) {
        if (!instance->output->temporary)
            output_flush(instance->output);
    }
}

/* A live run's buffer may never fill, so this is where its plugins learn that their reader is gone. */
static void flush_round(struct run *run)
{
    flush_outputs(run);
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

void run_read(struct run *run, struct read_options options)
{
    struct dispatcher *dispatcher = &run->dispatcher;
    guard.recording = run->session->recording->label;
    run->error = open_recording(run, options);
    if (!run->error) {
        EACH_INSTANCE(instance, run)
            begin_plugin(run, instance);
        subscribers_tell(&dispatcher->subscribers, SLOT_FILE_HEADER, &run->session->recording->header);
        guard.offset = &run->session->offset;
        deliver_records(run, options);
        if (dispatcher->itrace && dispatch_goes_on(dispatcher))
            dispatch_check(dispatcher, itrace_finish(dispatcher->itrace, &run->trace_complaint));
        dispatch_rest(dispatcher);
        guard.offset = NULL;
        run->error = take_reading_error(run);
    }
    if (run->reader)
        reader_stop(run->reader);
}

struct output *run_save(struct instance *instance)
{
    struct output *usual = instance->output;
    struct output *state = output_to_memory();
    instance_set_output(instance, state);
    instance_call(instance, instance->script.save, "save");
    instance_set_output(instance, usual);
    if (instance->phase != INSTANCE_FAILED)
        return state;
    output_free(state);
    return NULL;
}

static void end_plugin(struct instance *instance)
{
    if (instance->choice->save_state) {
        struct output *state = run_save(instance);
        struct error *error = state ? state_file_write(instance->choice, output_bytes(state)) : NULL;
        if (error)
            instance_fail(instance, error);
        output_free(state);
    } else if (!instance->script.run) {
        instance_call(instance, instance->script.end, "end");
    }
    if (instance->phase == INSTANCE_FAILED)
        return;
    output_finish(instance->output);
    instance->output_closed = instance->output->failure == EPIPE;
    if (instance->output->failure && !instance->output_closed) {
        instance->outcome = EXIT_FAILED;
        error_report(output_take_error(instance->output));
    }
}

void run_end(struct run *run)
{
    if (!run_has_results(run))
        return;
    EACH_INSTANCE(instance, run)
        end_plugin(instance);
    run_end_filter(run);
}

void run_end_filter(struct run *run)
{
    struct error *error = run->filter && run_has_results(run) ? filter_end(run->filter) : NULL;
    if (error) {
        error_report(run->error);
        run->error = error;
    }
}

/* Returns whether anything is missing from the results. */
static bool report_gaps(struct run *run)
{
    const char *label = run->session->recording->label;
    const char *emptiness = run->read_to_end ? explain_no_samples(&run->dispatcher.tally) : NULL;
    if (emptiness && !run->error && !run->session->settings->dlfilter)
        note("%s %s", label, emptiness);
    AUTO_FREE char *gaps = summarize_gaps(run->session, &run->dispatcher.tally, reader_late_records(run->reader));
    if (run->trace_complaint)
        append_format(&gaps, "\n%s", run->trace_complaint);
    if (gaps)
        note("missing from the results of %s:%s", label, gaps);
    return gaps;
}

enum exit_code run_close(struct run *run)
{
    enum exit_code outcome = EXIT_DONE;
    bool any_result = false;
    flush_outputs(run);
    EACH_INSTANCE(instance, run) {
        outcome = worse_exit_code(outcome, instance->outcome);
        any_result |= instance->phase != INSTANCE_FAILED && !instance->output_closed;
    }
    if (any_result && run->reader && run_has_results(run))
        run->session->incomplete |= report_gaps(run);
    outcome = worse_exit_code(outcome, error_report(run->error));
    if (run->session->incomplete && run->session->settings->strict)
        outcome = worse_exit_code(outcome, error_report(error_failed("--strict makes what is missing a failure.")));

    EACH_INSTANCE(instance, run)
        instance_free(instance);
    guard.recording = NULL;
    dispatcher_free(&run->dispatcher);
    if (run->filter)
        filter_free(run->filter);
    /* The session may point into the file until it is gone. */
    session_free(run->session);
    reader_close(run->reader);
    free(run->instances.items);
    free(run->trace_complaint);
    free(run);
    return outcome;
}
