/* All the spans of one plugin, and the tasks that they belong to. It closes spans as the tasks exit. */
#ifndef PERFHOST_TOOLKIT_SPAN_PAIRING_H
#define PERFHOST_TOOLKIT_SPAN_PAIRING_H

#include "toolkit/span/spans.h"
#include "toolkit/toolkit.h"

/* A thread, a tid that only payloads have named, or the idle task of one CPU. */
struct task {
    ph_task view;
    /* NO_ID until it is known as a thread. */
    ph_thread_id thread;
    bool exited;
    /* Until then, what its spans have for a thread; NULL if none needed one. */
    struct thread *stand_in;
};

enum { RECENT_TIDS = 256, KERNEL_COMM_SIZE = 16 };

/* A task that a payload has named. Zero never matches, since the machine starts with a thread. */
struct recent_tid {
    uint64_t tid_changes;
    int32_t tid;
    uint32_t task;
    /* A field that held the name `comm`, with whatever followed its NUL. */
    char field[KERNEL_COMM_SIZE];
    ph_comm_id comm;
};

struct pairing {
    struct toolkit *toolkit;
    struct machine *machine;
    ARRAY(struct spans *) sets;
    /* How many of them this life of the plugin has made. */
    size_t sets_made;
    /* The id of the first set. The others follow. */
    ph_spans_id first_id;
    /* The task that `select_task` chose in this callback, or NO_TASK. */
    uint32_t selected;
    /* Whether the filters keep the current sample, as one of that task. */
    bool kept;
    uint64_t last_time;
    /* By event: whether it was found fit for pairing. */
    ARRAY(bool) checked_events;

    ARRAY(struct task) tasks;
    ARRAY(uint32_t) free_tasks;
    /* Each is a task plus one. */
    ARRAY(uint32_t) task_of_thread;
    struct number_map task_of_payload_tid;
    struct number_map idle_task_of_cpu;
    struct recent_tid recent_tids[RECENT_TIDS];
};

extern const ph_spans_api span_services;

/* In `configure`. The spans belong to the toolkit. */
struct spans *pairing_new_spans(struct toolkit *toolkit, uint32_t flags, uint32_t payload_size);
/* `pairing` may be NULL. */
void pairing_free(struct pairing *pairing);

/* The task of a sample, or of a record's origin. The first gives NO_TASK for one that it would have to look up. */
static inline uint32_t pairing_known_task_of(const struct pairing *pairing, const ph_sample *sample)
{
    return LIKELY(sample->tid && sample->thread < pairing->task_of_thread.count)
               ? pairing->task_of_thread.items[sample->thread] - 1
               : NO_TASK;
}

uint32_t pairing_task_of(struct pairing *pairing, const ph_sample *sample);

/* The task of the main thread of a task's process, as far as that is known. */
uint32_t pairing_process_of(struct pairing *pairing, uint32_t task);
ph_thread_id pairing_thread_of(struct pairing *pairing, struct task *task);

/* The task that has a payload's tid now. `comm` is its name, or NULL or "" when the payload does not say. */
struct task *pairing_task_of_tid(struct pairing *pairing, const ph_sample *sample, int32_t tid, const char *comm);

static inline bool is_comm_field_of(const ph_sample *sample, const char *comm)
{
    return sample->raw_size >= KERNEL_COMM_SIZE &&
           (uintptr_t)comm - (uintptr_t)sample->raw <= sample->raw_size - KERNEL_COMM_SIZE;
}

/* The same if that has been asked lately, and nothing has changed since; otherwise NULL. */
static inline const struct task *pairing_recent_task(const struct pairing *pairing, const ph_sample *sample,
                                                     int32_t tid, const char *comm)
{
    const struct recent_tid *recent = &pairing->recent_tids[(uint32_t)tid % RECENT_TIDS];
    if (recent->tid != tid || recent->tid_changes != pairing->machine->tid_changes || !is_comm_field_of(sample, comm) ||
        memcmp(comm, recent->field, KERNEL_COMM_SIZE) != 0)
        return NULL;
    const struct task *task = &pairing->tasks.items[recent->task];
    return task->view.comm == recent->comm && task->view.tid == tid ? task : NULL;
}

/* For the sample that the plugin is about to get: whether the span services have nothing to check of it. */
static inline bool pairing_is_usual(const struct pairing *pairing, const ph_sample *sample)
{
    return sample->event < pairing->checked_events.count && pairing->checked_events.items[sample->event] &&
           sample->fields & PH_FIELD_TIME;
}

static inline void pairing_see_time(struct pairing *pairing, uint64_t time)
{
    pairing->last_time = MAX(pairing->last_time, time);
}

/* Around each callback of a plugin that has spans. Between callbacks, `kept` is true. */
static inline void pairing_set_kept(struct pairing *pairing, bool kept)
{
    pairing->selected = NO_TASK;
    pairing->toolkit->thread_of_unfinished = NO_ID;
    pairing->kept = kept;
    pairing->toolkit->muted = !kept;
}

void pairing_see_record(struct pairing *pairing, const ph_record *record);
/* The recording has ended. */
void pairing_close_all(struct pairing *pairing);
/* Unfinished spans that nobody took are a gap in the result. */
void pairing_account_for_unfinished(struct pairing *pairing);

/* Before `configure` runs for the next interval. It must make the same spans in the same order, and gets these. */
void pairing_start_life(struct pairing *pairing);
/* Adds each number that may be an id in what outlives an interval. Payloads are opaque, so any of their words may be.
 */
void pairing_list_kept(const struct pairing *pairing, struct number_map *kept);
/* Call it once the machine has forgotten threads, whose places in its table are then NULL. */
void pairing_forget(struct pairing *pairing, const struct number_map *kept);

/* Whether it is a tracepoint of which only some occurrences were recorded. */
bool event_is_thinned(const ph_event *event);
/* The refusal to pair such an event, or NULL. */
MUST_USE struct error *pairing_check_event(const struct toolkit *toolkit, const ph_event *event);

#endif
