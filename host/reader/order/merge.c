#include "order/merge.h"

static inline bool comes_before(const struct run *a, const struct run *b)
{
    return a->time < b->time || (a->time == b->time && a->sequence < b->sequence);
}

/* The earlier child of a run that has one. */
static inline size_t earlier_child(const struct merger *merger, size_t parent)
{
    const size_t left = 2 * parent + 1;
    return left +
           (left + 1 < merger->runs.count && comes_before(&merger->runs.items[left + 1], &merger->runs.items[left]));
}

static inline void replace_first(struct merger *merger, struct run run)
{
    struct run *heap = merger->runs.items;
    size_t at = 0;
    while (2 * at + 1 < merger->runs.count) {
        const size_t child = earlier_child(merger, at);
        if (!comes_before(&heap[child], &run))
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = run;
}

static void count_late_records(struct merger *merger, const struct span *span)
{
    for (const record_header *record = span->begin;
         record < span->end && record_time(merger->layouts, record) < merger->last_delivered;
         record = record_after(record))
        merger->late_records++;
}

void merger_add(struct merger *merger, const struct segment *run)
{
    count_late_records(merger, &run->span);
    merger->newest = merger->runs.count ? MAX(merger->newest, run->last_time) : run->last_time;
    const struct run added = {run->first_time, merger->run_count++,
                              merger->spares.count ? merger->spares.items[--merger->spares.count]
                                                   : NEW(struct segment)};
    *added.segment = *run;

    (void)ARRAY_PUSH(&merger->runs);
    struct run *heap = merger->runs.items;
    size_t at = merger->runs.count - 1;
    for (; at && comes_before(&added, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
}

void merger_end_round(struct merger *merger)
{
    /* As in perf, a round counts only when something waits. */
    if (merger->runs.count) {
        merger->limit = merger->newest_at_last_round;
        merger->newest_at_last_round = merger->newest;
    }
}

void merger_end(struct merger *merger)
{
    merger->limit = UINT64_MAX;
}

static void discard(struct segment *segment)
{
    if (segment)
        segment_release(segment);
    free(segment);
}

bool merger_next(struct merger *merger, struct span *span)
{
    if (UNLIKELY(merger->spent)) {
        segment_release(merger->spent);
        *ARRAY_PUSH(&merger->spares) = merger->spent;
        merger->spent = NULL;
    }
    if (!merger->runs.count || !merger->limit || merger->runs.items[0].time > merger->limit) {
        merger->limit = 0;
        return false;
    }
    struct run first = merger->runs.items[0];
    uint64_t bound = merger->limit;
    if (merger->runs.count > 1) {
        const struct run *second = &merger->runs.items[earlier_child(merger, 0)];
        bound = MIN(bound, second->time - (second->sequence < first.sequence));
    }

    struct span *rest = &first.segment->span;
    *span = *rest;
    const record_header *record = rest->end;
    if (first.segment->last_time <= bound) {
        merger->last_delivered = first.segment->last_time;
    } else {
        record = rest->begin;
        do {
            merger->last_delivered = first.time;
            prefetch_ahead(record, record->size);
            record = record_after(record);
        } while (record < rest->end && (first.time = record_time(merger->layouts, record)) <= bound);
    }

    if (record < rest->end) {
        rest->offset += rest->unpacked ? 0 : (uint64_t)(record - rest->begin) * sizeof *record;
        span->end = rest->begin = record;
    } else {
        merger->spent = first.segment;
        first = merger->runs.items[--merger->runs.count];
    }
    replace_first(merger, first);
    return true;
}

void merger_free(struct merger *merger)
{
    discard(merger->spent);
    for (size_t at = 0; at < merger->runs.count; at++)
        discard(merger->runs.items[at].segment);
    for (size_t at = 0; at < merger->spares.count; at++)
        free(merger->spares.items[at]);
    free(merger->spares.items);
    free(merger->runs.items);
}
