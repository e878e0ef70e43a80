/* Samples whose user call chain the kernel writes later, when the thread returns to user space. */
#ifndef PERFHOST_RECORD_DEFERRED_H
#define PERFHOST_RECORD_DEFERRED_H

#include "record/layout.h"

/* A copy of a sample's record. */
struct waiting_sample {
    struct waiting_sample *next;
    uint64_t offset;
    /* As they were when it was taken: an exec may come before the rest of its chain. */
    ph_thread_id thread;
    ph_comm_id comm;
    uint64_t record[];
};

struct waiting_thread {
    struct waiting_sample *first;
    struct waiting_sample *last;
};

/* Zero is the empty set. */
struct deferred {
    struct number_map by_tid;
    ARRAY(struct waiting_thread) threads;
    size_t bytes;
    ARRAY(uint64_t) joined;
};

/* Such a chain ends with a marker, and a cookie that the rest will have too. */
static inline bool sample_is_deferred(const ph_sample *sample)
{
    return sample->callchain_count >= 2 && sample->callchain[sample->callchain_count - 2] == CONTEXT_USER_DEFERRED;
}

void deferred_hold(struct deferred *deferred, const ph_sample *parsed, const record_header *record, uint64_t offset);
/* Removes a thread's samples, or everyone's, and returns them oldest first. The caller frees each. */
struct waiting_sample *deferred_take(struct deferred *deferred, int32_t tid);
struct waiting_sample *deferred_take_all(struct deferred *deferred, const struct layouts *layouts);

/* Replaces the end of a deferred sample's chain with `rest`, the body of a CALLCHAIN_DEFERRED record, or drops that end
 * when the cookies differ. The chain is valid until the next call. */
void deferred_join(struct deferred *deferred, ph_sample *sample, struct cursor rest);

void deferred_free(struct deferred *deferred);

#endif
