/* The loop over the records, and the way of a sample. */
#include "delivery/steps.h"
#include "record/off_cpu.h"
#include "symbols/jit/jitdump.h"

static NEVER_INLINE const ph_record *filter_and_offer(struct delivery *delivery, const ph_sample *sample)
{
    bool keep = false;
    struct error *error = filter_sample(delivery->reader.session->filter, sample, &keep);
    delivery->reader.counts.filtered_samples += !keep;
    return reader_check(&delivery->reader, error) ? offer(delivery, PH_RECORD_SAMPLE, keep, sample) : NULL;
}

static ALWAYS_INLINE const ph_record *offer_sample(struct delivery *delivery, const ph_sample *sample)
{
    struct session *session = delivery->reader.session;
    /* Samples without times get all the code there is. */
    if (UNLIKELY(delivery->jit_feed) && (sample->time >= delivery->next_jit_time || !sample->time))
        delivery->next_jit_time = jit_feed_advance(delivery->jit_feed, sample->time ? sample->time : UINT64_MAX);
    delivery->reader.counts.samples++;
    make_current(session, sample);
    return UNLIKELY(session->filter) ? filter_and_offer(delivery, sample)
                                     : hand_out(delivery, PH_RECORD_SAMPLE, true, sample);
}

/* As in perf, each counter that was read, and has moved, gives a sample. */
static const ph_record *step_member(struct delivery *delivery)
{
    ph_sample *member = &delivery->member;
    const uint32_t at = delivery->next_member++;
    if (delivery->next_member < member->read_count)
        delivery->step = step_member;
    member->id = delivery->reads.ids.items[at];
    if (!member->id)
        return NULL;
    /* An inherited counter counts each thread by itself. */
    const bool is_inherited = delivery->layout->attr.flags & ATTR_INHERIT;
    const uint64_t counter = is_inherited ? hash_pair(member->id, (uint32_t)member->tid) : member->id;
    member->event = member->reads[at].event;
    const uint64_t value = member->reads[at].value;
    member->period = value - latest_values_exchange(&delivery->last_values, counter, value);
    if (UNLIKELY(delivery->counted_tids.count < delivery->last_values.values.count))
        *ARRAY_PUSH(&delivery->counted_tids) = is_inherited ? member->tid : 0;
    return member->period ? offer_sample(delivery, member) : NULL;
}

static const ph_record *step_sample(struct delivery *delivery)
{
    const struct layout *layout = delivery->layout;
    if (!layout->sample.read_count || !(layout->attr.read_format & READ_ID))
        return offer_sample(delivery, &layout->sample);
    delivery->member = layout->sample;
    delivery->next_member = 0;
    return step_member(delivery);
}

static const ph_record *step_raw_sample(struct delivery *delivery)
{
    delivery->reader.session->origin = &delivery->layout->sample;
    return raw_then(delivery, step_sample);
}

static uint64_t last_true_time(const struct delivery *delivery)
{
    uint64_t time = delivery->side_band_time;
    for (size_t at = 0; at < delivery->layouts->all.count; at++)
        if (delivery->layouts->all.items[at]->sample.time < OFF_CPU_TOTALS_TIME)
            time = MAX(time, delivery->layouts->all.items[at]->sample.time);
    return time;
}

/* Makes an ordinary sample of one from `perf record --off-cpu`. False when it is shorter than its fields. */
static NEVER_INLINE bool restore_off_cpu(struct delivery *delivery, struct layout *layout)
{
    const struct recording *recording = delivery->reader.session->recording;
    ph_sample *sample = &layout->sample;
    if (!(recording->events.items[layout->event]->view.flags & PH_EVENT_OFF_CPU))
        return true;
    sample->fields = layout->attr.sample_type;
    if (sample->fields & PH_FIELD_RAW) {
        if (!off_cpu_unpack(sample, recording->swapped, &delivery->chain))
            return false;
        /* The totals have the process first, but a sleep that BPF reports at once may have the thread first. */
        const struct thread *thread = machine_find_thread(delivery->reader.session->machine, sample->pid);
        if (thread && thread->view.pid == sample->tid) {
            sample->tid = thread->view.tid;
            sample->pid = thread->view.pid;
        }
    }
    if (sample->time >= OFF_CPU_TOTALS_TIME) {
        sample->time = last_true_time(delivery);
        sample->fields &= ~PH_FIELD_TIME;
    }
    delivery->side_band_time = MAX(delivery->side_band_time, sample->time);
    return true;
}

static ALWAYS_INLINE const ph_record *take_parsed(struct delivery *delivery, const record_header *record,
                                                  struct layout *layout)
{
    struct session *session = delivery->reader.session;
    if (UNLIKELY(!layout || (layout->from_bpf && !restore_off_cpu(delivery, layout))))
        return take_bad_record(delivery, record);
    ph_sample *sample = &layout->sample;
    attach_thread(delivery, sample);
    if (layout->attr.type == PH_EVENT_TYPE_TRACEPOINT)
        machine_see_tracepoint(session->machine, sample);
    if (UNLIKELY(delivery->itrace || delivery->reader.wanted & PH_READ_RAW || sample->read_count)) {
        delivery->record = record;
        delivery->layout = layout;
        return decode_then(delivery, sample, step_raw_sample);
    }
    session->origin = sample;
    return offer_sample(delivery, sample);
}

const ph_record *take_parsed_sample(struct delivery *delivery, const record_header *record, struct layout *layout)
{
    return take_parsed(delivery, record, layout);
}

/* `origin` is NULL when the decoder has run out. */
static NEVER_INLINE const ph_record *take_decoding_break(struct delivery *delivery, const ph_sample *origin,
                                                         const ph_decode_error *fault)
{
    struct session *session = delivery->reader.session;
    make_current(session, origin);
    if (!origin) {
        delivery->step = delivery->after_decoding;
        reader_check(&delivery->reader, itrace_take_error(delivery->itrace));
        return NULL;
    }
    const bool is_kept = !session->filter || filter_keeps_record(session->filter, RECORD_AUXTRACE_ERROR, origin);
    return offer(delivery, PH_RECORD_DECODE_ERROR, is_kept, fault);
}

static ALWAYS_INLINE const ph_record *take_decoded(struct delivery *delivery)
{
    const ph_decode_error *fault = NULL;
    const ph_sample *sample = delivery->reader.session->origin = itrace_next(delivery->itrace, &fault);
    return LIKELY(sample && !fault) ? offer_sample(delivery, sample) : take_decoding_break(delivery, sample, fault);
}

const ph_record *step_decode(struct delivery *delivery)
{
    delivery->step = step_decode;
    return take_decoded(delivery);
}

const ph_record *decode_then(struct delivery *delivery, const ph_sample *origin, delivery_step *then)
{
    if (!delivery->itrace)
        return then(delivery);
    itrace_before_record(delivery->itrace, delivery->record, origin);
    delivery->after_decoding = then;
    return step_decode(delivery);
}

static inline const ph_record *take_record(struct delivery *delivery, const record_header *record)
{
    if (UNLIKELY(record->type != RECORD_SAMPLE))
        return take_other_record(delivery, record);
    struct layout *layout = parse_sample(delivery, record);
    if (LIKELY(!layout || !sample_is_deferred(&layout->sample)))
        return take_parsed(delivery, record, layout);
    hold_record(delivery, record);
    return NULL;
}

static NEVER_INLINE const ph_record *next_of_any_kind(struct delivery *delivery)
{
    const ph_record *found;
    do {
        delivery_step *step = delivery->step;
        if (UNLIKELY(step)) {
            delivery->step = NULL;
            found = step(delivery);
        } else if (UNLIKELY(delivery->deferred.first)) {
            found = step_with_held(delivery);
        } else if (LIKELY(delivery->next < delivery->span.end)) {
            found = take_record(delivery, take_from_span(delivery));
        } else {
            found = step_next_span(delivery);
        }
    } while (UNLIKELY(!found) && !delivery->has_ended);
    delivery->is_plain =
        !delivery->deferred.first && !delivery->itrace && !delivery->jit_feed && !delivery->reader.session->filter;
    return found;
}

static NEVER_INLINE const ph_record *next_by_steps(struct delivery *delivery)
{
    /* A trace's samples take so little time that the way through the steps would add a tenth. */
    return (UNLIKELY(delivery->step == step_decode) ? take_decoded(delivery) : NULL) ?: next_of_any_kind(delivery);
}

static NEVER_INLINE const ph_record *next_after_parsing(struct delivery *delivery, struct layout *layout)
{
    return take_parsed_sample(delivery, take_from_span(delivery), layout) ?: next_of_any_kind(delivery);
}

/* Most samples need none of the steps, and are taken without a call. */
static ALWAYS_INLINE const ph_record *next_in_span(struct delivery *delivery)
{
    const record_header *record = delivery->next;
    struct layout *layout = LIKELY(record->type == RECORD_SAMPLE) ? layouts_quickly(delivery->layouts, record) : NULL;
    if (UNLIKELY(!layout || !sample_parse_plain(layout, record) || sample_is_deferred(&layout->sample)))
        return next_of_any_kind(delivery);
    ph_sample *sample = &layout->sample;
    if (UNLIKELY(!attach_recent_thread(delivery, sample) ||
                 (layout->attr.type == PH_EVENT_TYPE_TRACEPOINT && kernel_tid_of(sample) != sample->tid)))
        return next_after_parsing(delivery, layout);
    struct session *session = delivery->reader.session;
    take_from_span(delivery);
    delivery->reader.counts.samples++;
    session->origin = sample;
    make_current(session, sample);
    return hand_out(delivery, PH_RECORD_SAMPLE, true, sample);
}

/* Where several CPUs take turns, most spans have a record or two. */
static NEVER_INLINE const ph_record *next_after_span(struct delivery *delivery)
{
    const ph_record *found = step_next_span(delivery);
    if (UNLIKELY(found || delivery->has_ended))
        return found;
    return !delivery->step && delivery->next < delivery->span.end ? next_in_span(delivery) : next_of_any_kind(delivery);
}

const ph_record *ph_recording_next(ph_recording_reader *reader)
{
    struct delivery *delivery = delivery_of(reader);
    if (UNLIKELY(delivery->step || !delivery->is_plain || reader->wanted & PH_READ_RAW))
        return next_by_steps(delivery);
    return LIKELY(delivery->next < delivery->span.end) ? next_in_span(delivery) : next_after_span(delivery);
}
