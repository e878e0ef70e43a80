/* The way of the records that wait, with a sample, for the user part of its call chain. */
#include "delivery/steps.h"

/* Past this, the oldest sample that waits for its call chain is handed out without. */
enum { MAX_HELD_BYTES = 512 << 20 };

void hold_record(struct delivery *delivery, const record_header *record)
{
    struct deferred *deferred = &delivery->deferred;
    struct held_record *held = deferred_hold(deferred, record, delivery->reader.session->offset);
    if (record->type == RECORD_SAMPLE) {
        const struct layout *layout = parse_sample(delivery, record);
        if (layout && sample_is_deferred(&layout->sample))
            deferred_wait(deferred, held, layout->sample.tid);
    } else if (record->type == RECORD_CALLCHAIN_DEFERRED || record->type == RECORD_EXIT) {
        ph_sample origin;
        origin_parse(layouts_of_record(delivery->layouts, record), record, &origin);
        deferred_settle(deferred, origin.tid, record->type == RECORD_EXIT ? NULL : held_header(held));
    }
}

static const ph_record *release_first(struct delivery *delivery)
{
    struct session *session = delivery->reader.session;
    struct deferred *deferred = &delivery->deferred;
    if (deferred->first->waits) {
        delivery->reader.counts.abandoned_chains += !delivery->records_ended;
        deferred_settle(deferred, deferred->first->tid, NULL);
    }
    free(delivery->released);
    const struct held_record *held = delivery->released = deferred_take(deferred);
    const record_header *record = held_header(held);
    session->offset = held->offset;
    if (record->type != RECORD_SAMPLE)
        return take_other_record(delivery, record);
    struct layout *layout = parse_sample(delivery, record);
    if (layout && sample_is_deferred(&layout->sample))
        deferred_join(deferred, &layout->sample,
                      held->rest ? record_body(held->rest, session->recording->swapped) : (struct cursor){0});
    return take_parsed_sample(delivery, record, layout);
}

const ph_record *step_with_held(struct delivery *delivery)
{
    const struct deferred *deferred = &delivery->deferred;
    const bool has_next = delivery->next < delivery->span.end;
    /* The decoder of a trace reads its data in place, so that cannot wait. */
    const bool must_release = has_next ? delivery->next->type == RECORD_AUXTRACE : delivery->records_ended;
    if (!deferred->first->waits || must_release || deferred->bytes > MAX_HELD_BYTES)
        return release_first(delivery);
    if (!has_next)
        return step_next_span(delivery);
    hold_record(delivery, take_from_span(delivery));
    return NULL;
}
