/* Taking each record through the machine and the filters to the plugins. */
#ifndef PERFHOST_RUN_DISPATCH_H
#define PERFHOST_RUN_DISPATCH_H

#include "itrace/itrace.h"
#include "order/reader.h"
#include "plugin/subscribers.h"
#include "record/deferred.h"
#include "record/sample.h"
#include "run/losses.h"

/* What the end of a run tells the user about. */
struct tally {
    uint64_t samples;
    uint64_t filtered_samples;
    uint64_t unknown_records;
    struct throttling throttling;
    /* How often a thread's samples could wait no longer for their deferred call chain. */
    uint64_t abandoned_chains;
    /* Records that were skipped for being shorter than their fields, or of no known event; and where the first lies. */
    uint64_t bad_records;
    uint64_t first_bad_offset;
};

enum { RECENT_THREADS = 64 };

struct recent_thread {
    int32_t pid;
    int32_t tid;
    ph_thread_id thread;
    ph_comm_id comm;
};

/* Set `session`, `reader` and `layouts`, and leave the rest zero or set what there is. It owns `itrace` and `jit_feed`.
 */
struct dispatcher {
    struct session *session;
    struct reader *reader;
    const struct layouts *layouts;
    struct subscribers subscribers;
    struct filter *filter;
    /* The output with which a filter's stdio has to keep its place, or NULL. */
    struct output *filter_output;
    struct itrace *itrace;
    uint32_t aux_kind;
    struct jit_feed *jit_feed;
    uint64_t next_jit_time;

    /* By tid. An entry whose comm is 0 does not count, and a record that changes threads clears them all. */
    struct recent_thread recent_threads[RECENT_THREADS];
    struct read_values reads;
    /* The last value of each counter that was read with a group. */
    struct number_map last_value_index;
    ARRAY(uint64_t) last_values;
    struct deferred deferred;
    /* The call chain of the current sample, where it had to be put together. */
    address_list chain;
    /* The time of the latest record, leaving out ordinary samples: their layouts have theirs. */
    uint64_t side_band_time;

    struct tally tally;
    /* It ends the run. */
    struct error *error;
};

/* False when nobody wants more, or there is an error. */
static inline bool dispatch_goes_on(const struct dispatcher *dispatcher)
{
    return dispatcher->subscribers.size && !dispatcher->error;
}

/* Keeps `error`, which may be NULL, unless there is an earlier one. Returns whether there is none. */
bool dispatch_check(struct dispatcher *dispatcher, struct error *error);

void dispatch_span(struct dispatcher *dispatcher, const struct span *span);
/* Delivers the records that still wait for a call chain. */
void dispatch_rest(struct dispatcher *dispatcher);
struct itrace_sink dispatch_itrace_sink(struct dispatcher *dispatcher);
void dispatcher_free(struct dispatcher *dispatcher);

/* Between dispatch.c and dispatch_other.c. */
void dispatch_other(struct dispatcher *dispatcher, const record_header *record, struct bytes payload);
void dispatch_raw(struct dispatcher *dispatcher, const record_header *record);
void dispatch_bad_record(struct dispatcher *dispatcher, const record_header *record);

static inline void make_current(struct session *session, const ph_sample *sample)
{
    session->current = sample;
    session->current_frame = session->current_stack = session->current_place = NO_ID;
}

static inline void attach_thread(struct dispatcher *dispatcher, ph_sample *sample)
{
    struct recent_thread *recent = &dispatcher->recent_threads[(uint32_t)sample->tid % RECENT_THREADS];
    if (UNLIKELY(recent->tid != sample->tid || recent->pid != sample->pid || !recent->comm)) {
        const ph_thread *thread = &machine_thread(dispatcher->session->machine, sample->pid, sample->tid)->view;
        *recent = (struct recent_thread){sample->pid, sample->tid, thread->id, thread->comm};
    }
    sample->thread = recent->thread;
    sample->comm = recent->comm;
}

#endif
