/* The kernel may write a sample's user call chain later, when the thread returns to user space. To keep their order,
 * such a sample and all records after it wait in a queue until that chain has come. */
#ifndef PERFHOST_RECORD_DEFERRED_H
#define PERFHOST_RECORD_DEFERRED_H

#include "record/layout.h"

/* A copy of a record. */
struct held_record {
    struct held_record *next;
    /* The thread's previous sample that waits. */
    struct held_record *earlier;
    uint64_t offset;
    /* The record with the rest of a sample's chain. It is later in the queue, so it outlives the sample. */
    const record_header *rest;
    bool waits;
    int32_t tid;
    uint64_t record[];
};

/* Zero is the empty queue. */
struct deferred {
    struct held_record *first;
    struct held_record *last;
    size_t bytes;
    /* Each thread's latest sample that waits. */
    struct number_map by_tid;
    ARRAY(struct held_record *) waiting;
    ARRAY(uint64_t) joined;
};

/* Such a chain ends with a marker, and a cookie that the rest will have too. */
static inline bool sample_is_deferred(const ph_sample *sample)
{
    return sample->callchain_count >= 2 && sample->callchain[sample->callchain_count - 2] == CONTEXT_USER_DEFERRED;
}

static inline const record_header *held_header(const struct held_record *held)
{
    return (const record_header *)held->record;
}

struct held_record *deferred_hold(struct deferred *deferred, const record_header *record, uint64_t offset);
/* Makes a held sample wait for its thread's next chain. */
void deferred_wait(struct deferred *deferred, struct held_record *sample, int32_t tid);
/* Ends the wait of a thread's samples. `rest` is a held CALLCHAIN_DEFERRED record, or NULL when none will come. */
void deferred_settle(struct deferred *deferred, int32_t tid, const record_header *rest);
/* Removes the first record, which must not wait. The caller frees it. */
struct held_record *deferred_take(struct deferred *deferred);

/* Replaces the end of a deferred sample's chain with `rest`, the body of a CALLCHAIN_DEFERRED record, or drops that end
 * when the cookies differ. The chain is valid until the next call. */
void deferred_join(struct deferred *deferred, ph_sample *sample, struct cursor rest);

/* Frees the places of the threads that have no sample waiting. */
void deferred_forget_threads(struct deferred *deferred);
void deferred_free(struct deferred *deferred);

#endif
