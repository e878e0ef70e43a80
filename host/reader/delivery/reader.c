/* A reader's life, from its path to the end of its records. */
#include <inttypes.h>

#include "delivery/steps.h"
#include "symbols/jit/jitdump.h"
#include "trace/tracing.h"

static const ph_record *step_end(struct delivery *delivery)
{
    reader_end(&delivery->reader);
    return NULL;
}

ph_recording_reader *reader_new(const struct read_settings *settings, struct binary_cache *binary_cache,
                                const char *path)
{
    struct delivery *delivery = NEW(struct delivery);
    delivery->reader.session = session_new(settings, binary_cache, path);
    delivery->handed_out.size = sizeof delivery->handed_out;
    delivery->next_jit_time = UINT64_MAX;
    return &delivery->reader;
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

struct error *reader_open(ph_recording_reader *reader, struct order_options options)
{
    TRY(binary_cache_check_limit());
    TRY(order_open(reader->session->recording, options, &reader->order));
    delivery_of(reader)->layouts = order_layouts(reader->order);
    name_tracepoints(reader->session);
    return NULL;
}

bool reader_will_decode(const ph_recording_reader *reader)
{
    return order_trace_info(reader->order) && !reader->session->settings->no_itrace;
}

struct error *reader_start(ph_recording_reader *reader, const char *itrace_options)
{
    struct delivery *delivery = delivery_of(reader);
    struct session *session = reader->session;
    const record_header *info = order_trace_info(reader->order);
    if (info) {
        struct cursor body = record_body(info, session->recording->swapped);
        delivery->aux_kind = cursor_u32(&body);
    }
    if (reader_will_decode(reader))
        TRY(itrace_open(info, itrace_options, session->recording, session->machine, session->symbolizer,
                        &delivery->itrace));
    const struct window_feed feed = {reader->order, &delivery->span, &delivery->next, &delivery->next_jit_time};
    delivery->window = window_new(session->stacks, session->background, feed);
    delivery->scout = scout_new(session->frames, session->background, feed);
    return session->filter ? filter_begin(session->filter) : NULL;
}

bool reader_check(ph_recording_reader *reader, struct error *error)
{
    if (!error)
        return true;
    if (reader->error)
        error_free(error);
    else
        reader->error = error;
    delivery_of(reader)->step = step_end;
    return false;
}

static const ph_record *end_records(struct delivery *delivery)
{
    if (!delivery->itrace)
        return step_end(delivery);
    itrace_finish(delivery->itrace);
    delivery->after_decoding = step_end;
    return step_decode(delivery);
}

static bool ends_round_of_pipe(const struct delivery *delivery)
{
    if (!delivery->span.begin || delivery->span.begin->type != RECORD_FINISHED_ROUND)
        return false;
    uint64_t done;
    uint64_t total;
    order_progress(delivery->reader.order, &done, &total);
    return !total;
}

static void take_settled_time(struct delivery *delivery)
{
    const record_header *round = delivery->span.begin;
    if (round->size == sizeof(struct settled_round) &&
        delivery->reader.session->recording->view.flags & PH_RECORDING_LIVE)
        delivery->reader.settled_time = ((const struct settled_round *)round)->time;
}

const ph_record *step_next_span(struct delivery *delivery)
{
    struct session *session = delivery->reader.session;
    session->current = session->origin = NULL;
    if (delivery->records_ended)
        return end_records(delivery);
    const bool pauses = ends_round_of_pipe(delivery);
    if (UNLIKELY(pauses))
        take_settled_time(delivery);
    if (pauses || !order_next(delivery->reader.order, &delivery->span)) {
        delivery->span = (struct span){0};
        delivery->records_ended = delivery->reader.read_to_end = !pauses;
    }
    delivery->next = delivery->span.begin;
    if (!pauses)
        return NULL;
    /* A sample's files are opened when its stack is found, and may soon be gone. */
    stack_queue_flush(session->stack_queue);
    return hand_out(delivery, PH_RECORD_PAUSE, true, NULL);
}

static void complete_error(ph_recording_reader *reader)
{
    const struct reader_counts *counts = &reader->counts;
    struct error *change = reader->order ? order_check_files(reader->order) : NULL;
    const bool has_changed = change;
    if (change && (!reader->error || change->kind == ERROR_FAILED)) {
        error_free(reader->error);
        reader->error = change;
    } else {
        error_free(change);
    }
    if (!reader->error && reader->read_to_end)
        reader->error = order_take_error(reader->order);
    if (!counts->bad_records || has_changed)
        return;
    if (!reader->error)
        reader->error = error_damaged("%s is damaged.", reader->session->recording->label);
    append_format(&reader->error->message,
                  "\nRecords skipped for being too short or of no known event: %" PRIu64
                  ", the first at offset %" PRIu64 ".",
                  counts->bad_records, counts->first_bad_offset);
}

static void close_window(struct delivery *delivery)
{
    window_free(delivery->window);
    scout_free(delivery->scout);
    delivery->window = NULL;
    delivery->scout = NULL;
}

static void count_suspended_sample(struct delivery *delivery, int times)
{
    if (delivery->handed_out.kind != PH_RECORD_SAMPLE)
        return;
    delivery->reader.counts.samples += times;
    if (delivery->handed_out.flags & PH_DROPPED_BY_FILTER)
        delivery->reader.counts.filtered_samples += times;
}

void reader_suspend(ph_recording_reader *reader)
{
    struct delivery *delivery = delivery_of(reader);
    struct session *session = reader->session;
    delivery->suspended = (struct suspended){session->current, session->origin, session->record_is_kept};
    count_suspended_sample(delivery, -1);
    session->current = session->origin = NULL;
    session->record_is_kept = true;
    stack_queue_flush(session->stack_queue);
    stack_queue_dismiss_listeners(session->stack_queue);
    frames_flush_prefetch(session->frames);
}

void reader_resume(ph_recording_reader *reader)
{
    struct delivery *delivery = delivery_of(reader);
    struct session *session = reader->session;
    count_suspended_sample(delivery, 1);
    session->current = delivery->suspended.current;
    session->origin = delivery->suspended.origin;
    session->record_is_kept = delivery->suspended.record_is_kept;
}

void reader_end(ph_recording_reader *reader)
{
    struct delivery *delivery = delivery_of(reader);
    struct session *session = reader->session;
    delivery->step = step_end;
    if (delivery->has_ended)
        return;
    delivery->has_ended = true;
    session->current = session->origin = NULL;
    session->record_is_kept = true;
    stack_queue_flush(session->stack_queue);
    frames_flush_prefetch(session->frames);
    close_window(delivery);
    stacks_end_searches(session->stacks);
    complete_error(reader);
    if (reader->order)
        order_stop(reader->order);
}

void reader_free(ph_recording_reader *reader)
{
    struct delivery *delivery = delivery_of(reader);
    close_window(delivery);
    if (delivery->itrace)
        itrace_free(delivery->itrace);
    if (delivery->jit_feed)
        jit_feed_free(delivery->jit_feed);
    read_values_free(&delivery->reads);
    latest_values_free(&delivery->last_values);
    free(delivery->counted_tids.items);
    losses_free(&reader->counts.losses);
    gaps_free(&delivery->earlier_gaps);
    deferred_free(&delivery->deferred);
    free(delivery->released);
    free(delivery->chain.items);
    filter_free(reader->session->filter);
    /* The session may point into the file until it is gone. */
    session_free(reader->session);
    order_close(reader->order);
    error_free(reader->error);
    free(delivery);
}
