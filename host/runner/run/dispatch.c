/* The loop over the records, and the way of a sample. */
#include "run/dispatch.h"

#include "filter/filter.h"
#include "output/output.h"
#include "record/off_cpu.h"
#include "symbols/jit/jitdump.h"

/* Past this, the oldest sample that waits for its call chain is delivered without. */
enum { MAX_HELD_BYTES = 512 << 20 };

bool dispatch_check(struct dispatcher *dispatcher, struct error *error)
{
    if (dispatcher->error)
        error_free(error);
    else
        dispatcher->error = error;
    return !dispatcher->error;
}

static bool passes_filter(struct dispatcher *dispatcher, const ph_sample *sample)
{
    bool keep = false;
    if (dispatcher->filter_output)
        output_before_stdio(dispatcher->filter_output);
    if (!dispatcher->error)
        dispatcher->error = filter_sample(dispatcher->filter, sample, &keep);
    dispatcher->tally.filtered_samples += !keep;
    return keep && !dispatcher->error;
}

static inline __attribute__((always_inline)) void deliver_sample(struct dispatcher *dispatcher, const ph_sample *sample)
{
    /* Samples without times get all the code there is. */
    if (UNLIKELY(dispatcher->jit_feed) && (sample->time >= dispatcher->next_jit_time || !sample->time))
        dispatcher->next_jit_time = jit_feed_advance(dispatcher->jit_feed, sample->time ? sample->time : UINT64_MAX);
    dispatcher->tally.samples++;
    make_current(dispatcher->session, sample);
    if (UNLIKELY(dispatcher->filter) && !passes_filter(dispatcher, sample)) {
        subscribers_tell(&dispatcher->subscribers, SLOT_DROPPED_SAMPLE, sample);
        return;
    }
    subscribers_tell(&dispatcher->subscribers, SLOT_SAMPLE, sample);
    subscribers_tell(&dispatcher->subscribers, SLOT_HANDLERS, sample);
}

/* How far a counter has come since it was last read. */
static uint64_t take_increase(struct dispatcher *dispatcher, uint64_t counter, uint64_t value)
{
    uint32_t index = number_map_get(&dispatcher->last_value_index, counter);
    if (index == NO_ID)
        number_map_set(&dispatcher->last_value_index, counter, index = (uint32_t)dispatcher->last_values.count);
    uint64_t *last = ARRAY_REACH(&dispatcher->last_values, index);
    const uint64_t increase = value - *last;
    *last = value;
    return increase;
}

/* As in perf, each counter that was read, and has moved, gives a sample. */
static void deliver_members(struct dispatcher *dispatcher, const struct layout *layout)
{
    ph_sample member = layout->sample;
    for (uint32_t at = 0; at < member.read_count; at++) {
        member.id = dispatcher->reads.ids.items[at];
        if (!member.id)
            continue;
        /* An inherited counter counts each thread by itself. */
        const uint64_t counter =
            layout->attr.flags & ATTR_INHERIT ? hash_pair(member.id, (uint32_t)member.tid) : member.id;
        member.event = member.reads[at].event;
        member.period = take_increase(dispatcher, counter, member.reads[at].value);
        if (member.period)
            deliver_sample(dispatcher, &member);
    }
    dispatcher->session->current = NULL;
}

static inline __attribute__((always_inline)) void deliver_parsed(struct dispatcher *dispatcher,
                                                                 const struct layout *layout)
{
    if (UNLIKELY(layout->sample.read_count) && layout->attr.read_format & READ_ID)
        deliver_members(dispatcher, layout);
    else
        deliver_sample(dispatcher, &layout->sample);
}

static inline __attribute__((always_inline)) struct layout *parse_sample(struct dispatcher *dispatcher,
                                                                         const record_header *record)
{
    struct layout *layout = layouts_of_record(dispatcher->layouts, record);
    return layout && sample_parse(dispatcher->layouts, layout, record, &dispatcher->reads) ? layout : NULL;
}

void dispatch_raw(struct dispatcher *dispatcher, const record_header *record)
{
    make_current(dispatcher->session, dispatcher->session->origin);
    subscribers_tell(&dispatcher->subscribers, SLOT_EVENT_HEADER, record);
    subscribers_tell(&dispatcher->subscribers, SLOT_RAW_DATA, record);
}

void dispatch_bad_record(struct dispatcher *dispatcher, const record_header *record)
{
    if (!dispatcher->tally.bad_records++)
        dispatcher->tally.first_bad_offset = dispatcher->session->offset;
    dispatcher->session->origin = NULL;
    dispatch_raw(dispatcher, record);
}

static uint64_t last_true_time(const struct dispatcher *dispatcher)
{
    uint64_t time = dispatcher->side_band_time;
    for (size_t at = 0; at < dispatcher->layouts->all.count; at++)
        if (dispatcher->layouts->all.items[at]->sample.time < OFF_CPU_TOTALS_TIME)
            time = MAX(time, dispatcher->layouts->all.items[at]->sample.time);
    return time;
}

/* Makes an ordinary sample of one from `perf record --off-cpu`. False when it is shorter than its fields. */
static __attribute__((noinline)) bool restore_off_cpu(struct dispatcher *dispatcher, struct layout *layout)
{
    const struct recording *recording = dispatcher->session->recording;
    ph_sample *sample = &layout->sample;
    if (!(recording->events.items[layout->event]->view.flags & PH_EVENT_OFF_CPU))
        return true;
    sample->fields = layout->attr.sample_type;
    if (sample->fields & PH_FIELD_RAW) {
        if (!off_cpu_unpack(sample, recording->swapped, &dispatcher->chain))
            return false;
        /* The totals have the process first, but a sleep that BPF reports at once may have the thread first. */
        const struct thread *thread = machine_find_thread(dispatcher->session->machine, sample->pid);
        if (thread && thread->view.pid == sample->tid) {
            sample->tid = thread->view.tid;
            sample->pid = thread->view.pid;
        }
    }
    if (sample->time >= OFF_CPU_TOTALS_TIME) {
        sample->time = last_true_time(dispatcher);
        sample->fields &= ~PH_FIELD_TIME;
    }
    dispatcher->side_band_time = MAX(dispatcher->side_band_time, sample->time);
    return true;
}

static inline __attribute__((always_inline)) void dispatch_parsed(struct dispatcher *dispatcher,
                                                                  const record_header *record, struct layout *layout)
{
    struct session *session = dispatcher->session;
    if (UNLIKELY(!layout || (layout->from_bpf && !restore_off_cpu(dispatcher, layout)))) {
        dispatch_bad_record(dispatcher, record);
        return;
    }
    ph_sample *sample = &layout->sample;
    attach_thread(dispatcher, sample);
    if (layout->attr.type == PH_EVENT_TYPE_TRACEPOINT)
        machine_see_tracepoint(session->machine, sample);
    if (UNLIKELY(dispatcher->itrace) &&
        !dispatch_check(dispatcher, itrace_before_record(dispatcher->itrace, record, sample)))
        return;
    session->origin = sample;
    if (dispatcher->subscribers.slots[SLOT_EVENT_HEADER].count | dispatcher->subscribers.slots[SLOT_RAW_DATA].count)
        dispatch_raw(dispatcher, record);
    deliver_parsed(dispatcher, layout);
}

static void dispatch_held(struct dispatcher *dispatcher, const struct held_record *held)
{
    const record_header *record = held_header(held);
    dispatcher->session->offset = held->offset;
    if (record->type != RECORD_SAMPLE) {
        dispatch_other(dispatcher, record, (struct bytes){0});
        return;
    }
    struct layout *layout = parse_sample(dispatcher, record);
    if (layout && sample_is_deferred(&layout->sample))
        deferred_join(&dispatcher->deferred, &layout->sample,
                      held->rest ? record_body(held->rest, dispatcher->session->recording->swapped)
                                 : (struct cursor){0});
    dispatch_parsed(dispatcher, record, layout);
}

/* Delivers what need not wait, and gives up waiting while more than `limit` bytes are held. Returns how often. */
static uint64_t release_held(struct dispatcher *dispatcher, size_t limit)
{
    struct deferred *deferred = &dispatcher->deferred;
    uint64_t given_up = 0;
    while (deferred->first && dispatch_goes_on(dispatcher) && (!deferred->first->waits || deferred->bytes > limit)) {
        given_up += deferred->first->waits;
        if (deferred->first->waits)
            deferred_settle(deferred, deferred->first->tid, NULL);
        AUTO_FREE struct held_record *held = deferred_take(deferred);
        dispatch_held(dispatcher, held);
        dispatcher->session->current = dispatcher->session->origin = NULL;
    }
    return given_up;
}

void dispatch_rest(struct dispatcher *dispatcher)
{
    release_held(dispatcher, 0);
}

static __attribute__((noinline)) void hold(struct dispatcher *dispatcher, const record_header *record,
                                           struct bytes payload)
{
    struct deferred *deferred = &dispatcher->deferred;
    const uint64_t offset = dispatcher->session->offset;
    /* The decoder of a trace reads its data in place, so that cannot wait. */
    if (record->type == RECORD_AUXTRACE) {
        dispatcher->tally.abandoned_chains += release_held(dispatcher, 0);
        dispatcher->session->offset = offset;
        dispatch_other(dispatcher, record, payload);
        return;
    }
    struct held_record *held = deferred_hold(deferred, record, offset);
    if (record->type == RECORD_SAMPLE) {
        const struct layout *layout = parse_sample(dispatcher, record);
        if (layout && sample_is_deferred(&layout->sample))
            deferred_wait(deferred, held, layout->sample.tid);
    } else if (record->type == RECORD_CALLCHAIN_DEFERRED || record->type == RECORD_EXIT) {
        ph_sample origin;
        origin_parse(layouts_of_record(dispatcher->layouts, record), record, &origin);
        deferred_settle(deferred, origin.tid, record->type == RECORD_EXIT ? NULL : held_header(held));
    }
    dispatcher->tally.abandoned_chains += release_held(dispatcher, MAX_HELD_BYTES);
}

static inline void dispatch_sample(struct dispatcher *dispatcher, const record_header *record)
{
    struct layout *layout = parse_sample(dispatcher, record);
    if (UNLIKELY(layout && sample_is_deferred(&layout->sample)))
        hold(dispatcher, record, (struct bytes){0});
    else
        dispatch_parsed(dispatcher, record, layout);
}

void dispatch_span(struct dispatcher *dispatcher, const struct span *span)
{
    struct session *session = dispatcher->session;
    const record_header *end = span->end;
    session->block = span->block;
    const uint64_t offset_step = span->unpacked ? 0 : sizeof(record_header);
    for (const record_header *record = span->begin; record < end && dispatch_goes_on(dispatcher);
         record = record_after(record)) {
        prefetch_ahead(record, record->size);
        session->offset = span->offset + (uint64_t)(record - span->begin) * offset_step;
        if (UNLIKELY(dispatcher->deferred.first))
            hold(dispatcher, record, span->payload);
        else if (LIKELY(record->type == RECORD_SAMPLE))
            dispatch_sample(dispatcher, record);
        else
            dispatch_other(dispatcher, record, span->payload);
    }
    session->block = NULL;
    session->current = session->origin = NULL;
}

static bool take_synthesized_sample(void *context, ph_sample *sample)
{
    struct dispatcher *dispatcher = context;
    dispatcher->session->origin = sample;
    deliver_sample(dispatcher, sample);
    dispatcher->session->current = dispatcher->session->origin = NULL;
    return dispatch_goes_on(dispatcher);
}

static bool take_decode_error(void *context, const ph_decode_error *error)
{
    struct dispatcher *dispatcher = context;
    dispatcher->session->origin = error->origin;
    make_current(dispatcher->session, error->origin);
    if (!dispatcher->filter || filter_keeps_record(dispatcher->filter, RECORD_AUXTRACE_ERROR, error->origin))
        subscribers_tell(&dispatcher->subscribers, SLOT_DECODE_ERROR, error);
    dispatcher->session->current = dispatcher->session->origin = NULL;
    return dispatch_goes_on(dispatcher);
}

struct itrace_sink dispatch_itrace_sink(struct dispatcher *dispatcher)
{
    return (struct itrace_sink){dispatcher, take_synthesized_sample, take_decode_error};
}

void dispatcher_free(struct dispatcher *dispatcher)
{
    if (dispatcher->itrace)
        itrace_free(dispatcher->itrace);
    if (dispatcher->jit_feed)
        jit_feed_free(dispatcher->jit_feed);
    subscribers_free(&dispatcher->subscribers);
    read_values_free(&dispatcher->reads);
    number_map_free(&dispatcher->last_value_index);
    free(dispatcher->last_values.items);
    number_map_free(&dispatcher->tally.throttling.began);
    deferred_free(&dispatcher->deferred);
    free(dispatcher->chain.items);
    error_free(dispatcher->error);
}
