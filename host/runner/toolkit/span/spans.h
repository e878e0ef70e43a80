/* One set of spans: those that are open, by task and key, and those that were closed without an end. */
#ifndef PERFHOST_TOOLKIT_SPAN_SPANS_H
#define PERFHOST_TOOLKIT_SPAN_SPANS_H

#include <perfhost/abi/aggregates.h>
#include <perfhost/abi/spans.h>

#include "toolkit/span/losses.h"
#include "util/arena.h"
#include "util/number_map.h"

/* The time of a record that has none. */
#define NO_TIME PH_NO_VALUE

/* Its payload follows it. */
struct span_entry {
    ph_span view;
    /* Whether it is to be reported. True unless the caller clears it. */
    bool kept;

    /* The rest is private. */
    bool open;
    bool is_in_bucket;
    uint32_t task;
    /* In its bucket, or among the free entries. */
    struct span_entry *next;
    /* NULL unless it is open. */
    struct span_entry *newer_in_task;
    struct span_entry *older_in_task;
    uint64_t losses_before;
    uint64_t sequence;
};

struct spans {
    uint32_t flags;
    uint32_t payload_size;
    /* Whether others than a span's own task write its records, so that a loss on any CPU touches it. */
    bool is_on_any_cpu;
    /* Spans that are not kept become unfinished too. */
    bool leaves_unkept;
    /* Past so many that wait, unfinished spans are only counted. 0 is no limit. */
    size_t most_unfinished;
    uint64_t dropped_unfinished;

    /* The rest is private. */
    const struct seen_losses *losses;
    struct arena arena;
    ARRAY(struct span_entry *) entries;
    struct span_entry *first_free;

    /* Chains of open entries, newest first, so that the innermost span of a key is the one that is found. A task's
     * newest entry goes there only once a newer one comes, so most never do. */
    struct span_entry **buckets;
    uint32_t bucket_mask;
    ARRAY(struct span_entry *) newest_of_task;
    uint64_t begun;

    ARRAY(struct span_entry *) unfinished;
    size_t unfinished_taken;
};

/* It acts on PH_SPANS_NESTED, PH_SPANS_DROP_UNFINISHED and PH_SPANS_IGNORE_LOSSES. */
struct spans *spans_new(const struct seen_losses *losses, uint32_t flags, uint32_t payload_size);
void spans_free(struct spans *spans);

/* Each result is valid until the next call for these spans. */
/* The caller fills in the payload, and who began it. */
struct span_entry *spans_begin(struct spans *spans, uint32_t task, uint64_t key, uint64_t time);
/* Without an open span, it gives one that is PH_SPAN_NO_BEGINNING. */
struct span_entry *spans_end(struct spans *spans, uint32_t task, uint64_t key, uint64_t time);
void spans_cancel(struct spans *spans, uint32_t task, uint64_t key);
/* NULL when none is open. */
struct span_entry *spans_find(struct spans *spans, uint32_t task, uint64_t key, uint64_t time);
/* Takes the kept spans that got no end, in the order in which they were closed. NULL when none is left. */
struct span_entry *spans_take_unfinished(struct spans *spans);

/* These make open spans unfinished. */
void spans_close_task(struct spans *spans, uint32_t task, uint32_t status, uint64_t time);
void spans_close_all(struct spans *spans, uint64_t time);
/* The open spans of one task go on as those of another. */
void spans_move_task(struct spans *spans, uint32_t from, uint32_t to);
/* Adds the ids in the open spans, and each word of their payloads. */
void spans_list_kept(const struct spans *spans, struct number_map *kept);

/* A free entry, which there must be, as a span that has begun and ended at `time`. */
static inline struct span_entry *spans_take_free(struct spans *spans, uint64_t key, uint64_t time)
{
    struct span_entry *entry = spans->first_free;
    spans->first_free = entry->next;
    entry->view.status = PH_SPAN_NO_BEGINNING;
    entry->view.key = key;
    entry->view.begin = entry->view.end = time;
    entry->view.duration = PH_NO_VALUE;
    entry->kept = true;
    entry->losses_before = spans->losses->count;
    entry->sequence = spans->begun++;
    return entry;
}

/* Its contents stay until the next entry is taken. */
static inline struct span_entry *spans_release(struct spans *spans, struct span_entry *entry)
{
    entry->next = spans->first_free;
    return spans->first_free = entry;
}

static inline struct span_entry *spans_measure(const struct spans *spans, struct span_entry *entry, uint32_t status,
                                               uint64_t time)
{
    ph_span *span = &entry->view;
    if (UNLIKELY(entry->losses_before != spans->losses->count) && !(spans->flags & PH_SPANS_IGNORE_LOSSES) &&
        losses_touch(spans->losses, entry->losses_before, span->begin, spans->is_on_any_cpu ? NO_TASK : entry->task))
        status = PH_SPAN_ACROSS_LOSS;
    const bool timed = status != PH_SPAN_ACROSS_LOSS && status != PH_SPAN_NO_END && time != NO_TIME &&
                       span->begin != NO_TIME && time >= span->begin;
    span->status = status;
    span->end = LIKELY(timed) ? time : span->begin;
    span->duration = LIKELY(timed) ? time - span->begin : PH_NO_VALUE;
    return entry;
}

static inline struct span_entry *spans_newest(const struct spans *spans, uint32_t task)
{
    return task < spans->newest_of_task.count ? spans->newest_of_task.items[task] : NULL;
}

/* Most tasks have one span at a time. These two take that case without a call, and give NULL for any other. */
static inline struct span_entry *spans_begin_only(struct spans *spans, uint32_t task, uint64_t key, uint64_t time)
{
    if (task >= spans->newest_of_task.count || spans->newest_of_task.items[task] || !spans->first_free)
        return NULL;
    struct span_entry *entry = spans->newest_of_task.items[task] = spans_take_free(spans, key, time);
    entry->open = true;
    entry->task = task;
    return entry;
}

static inline struct span_entry *spans_end_only(struct spans *spans, uint32_t task, uint64_t key, uint64_t time)
{
    struct span_entry *entry = spans_newest(spans, task);
    if (!entry || entry->view.key != key || entry->older_in_task || entry->is_in_bucket)
        return NULL;
    spans->newest_of_task.items[task] = NULL;
    entry->open = false;
    return spans_measure(spans, spans_release(spans, entry), PH_SPAN_PAIRED, time);
}

#endif
