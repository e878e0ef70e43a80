/* The reader's place between two calls. Most samples are taken in one go; all else is a chain of steps. */
#ifndef PERFHOST_DELIVERY_STEPS_H
#define PERFHOST_DELIVERY_STEPS_H

#include "delivery/reader.h"
#include "itrace/itrace.h"
#include "record/deferred.h"
#include "record/sample.h"
#include "stacks/scout.h"

struct delivery;

/* It may name the step after it, and returns what to hand out, or NULL. */
typedef const ph_record *delivery_step(struct delivery *delivery);

enum { RECENT_THREADS = 64 };

struct recent_thread {
    int32_t pid;
    int32_t tid;
    ph_thread_id thread;
    ph_comm_id comm;
};

union typed_record {
    ph_comm_record comm;
    ph_task_record task;
    ph_mmap_record mmap;
    ph_switch_record context_switch;
    ph_lost_record lost;
    ph_throttle_record throttle;
    ph_aux_record aux;
};

/* What the session had before reader_suspend. */
struct suspended {
    const ph_sample *current;
    const ph_sample *origin;
    bool record_is_kept;
};

struct delivery {
    /* First, so that each finds the other. */
    struct ph_recording_reader reader;
    /* NULL between two of the recording's records. */
    delivery_step *step;
    ph_record handed_out;

    /* The records at hand, and the first that has not been taken. */
    struct span span;
    const record_header *next;
    /* Whether a plain sample could now do without the steps. */
    bool is_plain;
    const struct layouts *layouts;
    /* No span is left. */
    bool records_ended;
    bool has_ended;

    /* The record that the steps are about. A sample lies in its layout; the others use the rest. */
    const record_header *record;
    struct layout *layout;
    ph_sample origin;
    struct cursor body;
    uint16_t typed_kind;
    union typed_record typed;
    /* For a sample that read its group: the member being handed out, and the next one. */
    ph_sample member;
    uint32_t next_member;

    /* NULL when nothing is unwound ahead. */
    struct window *window;
    struct scout *scout;
    struct itrace *itrace;
    /* The step that follows what the decoder has to give. */
    delivery_step *after_decoding;
    uint32_t aux_kind;
    struct jit_feed *jit_feed;
    uint64_t next_jit_time;

    /* By tid. An entry whose comm is 0 does not count, and a record that changes threads clears them all. */
    struct recent_thread recent_threads[RECENT_THREADS];
    struct read_values reads;
    /* The last value of each counter that was read with a group. */
    struct latest_values last_values;
    /* For each of those values: the tid that it counts alone, or 0. */
    ARRAY(int32_t) counted_tids;
    struct deferred deferred;
    /* The held record that was released last. */
    struct held_record *released;
    /* The call chain of the current sample, where it had to be put together. */
    address_list chain;
    /* The time of the latest record, leaving out ordinary samples: their layouts have theirs. */
    uint64_t side_band_time;
    struct suspended suspended;
    /* The gaps of the records before the latest reader_restart_gaps. */
    struct gaps earlier_gaps;
};

static inline struct delivery *delivery_of(ph_recording_reader *reader)
{
    return (struct delivery *)reader;
}

/* Each starts on a record, whose offset the session has. A NULL layout says that the sample could not be parsed. */
const ph_record *take_parsed_sample(struct delivery *delivery, const record_header *record, struct layout *layout);
const ph_record *take_other_record(struct delivery *delivery, const record_header *record);
const ph_record *take_bad_record(struct delivery *delivery, const record_header *record);

/* Hands out the record as it is, if that is wanted, and then goes on with `then`, which may be NULL. */
const ph_record *raw_then(struct delivery *delivery, delivery_step *then);
/* Hands out what the trace has before the record, and then goes on with `then`. `origin` is the record's. */
const ph_record *decode_then(struct delivery *delivery, const ph_sample *origin, delivery_step *then);
const ph_record *step_decode(struct delivery *delivery);

/* The session has its offset. Samples of this thread and all records after them are held until a chain comes. */
void hold_record(struct delivery *delivery, const record_header *record);
/* What comes between two records while any is held. */
const ph_record *step_with_held(struct delivery *delivery);
/* What comes when the span is used up. */
const ph_record *step_next_span(struct delivery *delivery);

static inline const ph_record *hand_out(struct delivery *delivery, uint16_t kind, bool is_kept, const void *typed)
{
    delivery->handed_out.kind = kind;
    delivery->handed_out.flags = is_kept ? 0 : PH_DROPPED_BY_FILTER;
    delivery->handed_out.as.sample = typed;
    return &delivery->handed_out;
}

/* The same for what the filters have judged. */
static inline const ph_record *offer(struct delivery *delivery, uint16_t kind, bool is_kept, const void *typed)
{
    return is_kept || delivery->reader.wanted & PH_READ_DROPPED ? hand_out(delivery, kind, is_kept, typed) : NULL;
}

static inline const record_header *take_from_span(struct delivery *delivery)
{
    const struct span *span = &delivery->span;
    const record_header *record = delivery->next;
    prefetch_ahead(record, record->size);
    delivery->next = record_after(record);
    delivery->reader.session->offset =
        span->offset + (span->unpacked ? 0 : (uint64_t)(record - span->begin) * sizeof *record);
    return record;
}

static ALWAYS_INLINE struct layout *parse_sample(struct delivery *delivery, const record_header *record)
{
    struct layout *layout = layouts_of_record(delivery->layouts, record);
    return layout && sample_parse(delivery->layouts, layout, record, &delivery->reads) ? layout : NULL;
}

static inline void make_current(struct session *session, const ph_sample *sample)
{
    session->current = sample;
    session->current_frame = session->current_stack = session->current_place = NO_ID;
}

static inline bool attach_recent_thread(const struct delivery *delivery, ph_sample *sample)
{
    const struct recent_thread *recent = &delivery->recent_threads[(uint32_t)sample->tid % RECENT_THREADS];
    sample->thread = recent->thread;
    sample->comm = recent->comm;
    return recent->tid == sample->tid && recent->pid == sample->pid && recent->comm;
}

static inline void attach_thread(struct delivery *delivery, ph_sample *sample)
{
    if (LIKELY(attach_recent_thread(delivery, sample)))
        return;
    const ph_thread *thread = &machine_thread(delivery->reader.session->machine, sample->pid, sample->tid)->view;
    delivery->recent_threads[(uint32_t)sample->tid % RECENT_THREADS] =
        (struct recent_thread){sample->pid, sample->tid, sample->thread = thread->id, sample->comm = thread->comm};
}

#endif
