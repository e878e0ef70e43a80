/* One set of spans: those that are open, by task and key, and those that were closed without an end. */
#ifndef PERFHOST_TOOLKIT_SPAN_SPANS_H
#define PERFHOST_TOOLKIT_SPAN_SPANS_H

#include <perfhost/abi/aggregates.h>
#include <perfhost/abi/spans.h>

#include "input/recording.h"

/* The task of a span that any thread may end. Other tasks are small dense numbers. */
#define NO_TASK UINT32_MAX
/* The time of a record that has none. */
#define NO_TIME PH_NO_VALUE

struct span_entry {
    /* Its `payload` is right only as these functions return it. */
    ph_span view;
    /* Whether it is to be reported. True unless the caller clears it. */
    bool kept;

    /* The rest is for spans.c. Links are indexes plus one. */
    bool open;
    uint32_t task;
    uint32_t next_in_bucket;
    uint32_t newer_in_task;
    uint32_t older_in_task;
    uint64_t losses_before;
    uint64_t sequence;
};

/* Only spans.c changes it. A link is the index of an entry plus one, and 0 is none. */
struct spans {
    const ph_recording *recording;
    uint32_t flags;
    uint32_t payload_size;
    /* Each entry is followed by its payload. */
    size_t entry_size;
    ARRAY(uint8_t) entries;
    uint32_t entry_count;
    /* Linked by `next_in_bucket`. */
    uint32_t first_free;

    /* Chains of open entries, newest first, so that the innermost span of a key is the one that is found. */
    uint32_t *buckets;
    uint32_t bucket_mask;
    ARRAY(uint32_t) newest_of_task;
    uint64_t begun;

    ARRAY(uint32_t) unfinished;
    size_t unfinished_taken;
};

/* It acts on PH_SPANS_NESTED, PH_SPANS_DROP_UNFINISHED and PH_SPANS_IGNORE_LOSSES. `recording` tells of losses. */
struct spans *spans_new(const ph_recording *recording, uint32_t flags, uint32_t payload_size);
void spans_free(struct spans *spans);

/* Each result is valid until the next call for these spans. */
/* The caller fills in the payload, and who began it. */
struct span_entry *spans_begin(struct spans *spans, uint32_t task, uint64_t key, uint64_t time);
/* Without an open span, it gives one that is PH_SPAN_NO_BEGINNING. */
struct span_entry *spans_end(struct spans *spans, uint32_t task, uint64_t key, uint64_t time);
/* NULL when none is open. */
struct span_entry *spans_find(struct spans *spans, uint32_t task, uint64_t key, uint64_t time);
/* Takes the kept spans that got no end, in the order in which they were closed. NULL when none is left. */
struct span_entry *spans_take_unfinished(struct spans *spans);

/* These make open spans unfinished. */
void spans_close_task(struct spans *spans, uint32_t task, uint32_t status, uint64_t time);
void spans_close_all(struct spans *spans, uint64_t time);
/* The open spans of one task go on as those of another. */
void spans_move_task(struct spans *spans, uint32_t from, uint32_t to);

#endif
