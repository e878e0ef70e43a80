/* The tasks of one plugin, with the spans and the followers that depend on their forks, execs and exits. */
#ifndef PERFHOST_TOOLKIT_SPAN_PAIRING_H
#define PERFHOST_TOOLKIT_SPAN_PAIRING_H

#include "toolkit/span/follower.h"
#include "toolkit/span/spans.h"
#include "toolkit/toolkit.h"

/* A thread, a tid that only payloads have named, or the idle task of one CPU. */
struct task {
    ph_task view;
    /* NO_ID until it is known as a thread. */
    ph_thread_id thread;
    bool exited;
    /* perf has started it, and it has not yet run the command. */
    bool is_command;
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

struct unfinished_handler {
    struct spans *spans;
    ph_status (*function)(void *state, const ph_span *span, ph_host *host);
};

struct pairing {
    struct toolkit *toolkit;
    struct machine *machine;
    /* All spans, and those that each life of the plugin makes. */
    ARRAY(struct spans *) all_sets;
    ARRAY(struct spans *) sets;
    /* How many of them this life of the plugin has made. */
    size_t sets_made;
    /* The id of the first set. The others follow. */
    ph_spans_id first_id;
    ARRAY(struct unfinished_handler) unfinished_handlers;
    ARRAY(struct follower *) followers;
    /* Those that look at samples. */
    ARRAY(struct follower *) sample_followers;
    /* These three are followers too. Each is NULL until it is used. */
    struct calls *calls;
    struct files *files;
    struct locals *locals;
    struct seen_losses losses;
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
    /* The tasks with the tid 0: idle ones by their CPU, and those of other PID namespaces. */
    struct number_map tasks_without_tid;
    struct recent_tid recent_tids[RECENT_TIDS];
};

extern const ph_spans_api span_services;

/* The toolkit's pairing, made if need be. In `configure`, it then gets all samples and records. */
struct pairing *pairing_of(struct toolkit *toolkit);
/* In `configure`. The pairing frees the follower. */
void pairing_add_follower(struct pairing *pairing, struct follower *follower);
/* In `configure`. The spans belong to the toolkit. */
struct spans *pairing_new_spans(struct toolkit *toolkit, uint32_t flags, uint32_t payload_size);
/* The same for a follower, which makes them once and not for each life. It takes every unfinished span, kept or not. */
struct spans *pairing_new_private_spans(struct toolkit *toolkit, uint32_t flags, uint32_t payload_size);
/* `pairing` may be NULL. */
void pairing_free(struct pairing *pairing);

/* The task of a sample, or of a record's origin. The first gives NO_TASK for one that it would have to look up. */
static inline uint32_t pairing_known_task_of(const struct pairing *pairing, const ph_sample *sample)
{
    return LIKELY(sample->tid && sample->thread < pairing->task_of_thread.count)
               ? pairing->task_of_thread.items[sample->thread] - 1
               : NO_TASK;
}

uint32_t pairing_task_of_thread(struct pairing *pairing, ph_thread_id thread);
uint32_t pairing_look_up_task(struct pairing *pairing, const ph_sample *sample);

static inline uint32_t pairing_task_of(struct pairing *pairing, const ph_sample *sample)
{
    const uint32_t known = pairing_known_task_of(pairing, sample);
    return LIKELY(known != NO_TASK) ? known : pairing_look_up_task(pairing, sample);
}

/* A task outside perf's PID namespace, by the kernel's own tid. Its exit is never seen. */
uint32_t pairing_outside_task(struct pairing *pairing, uint32_t kernel_tid);

/* The one that was selected, or else that of the current sample or record. NO_TASK when there is neither. */
static inline uint32_t pairing_current_task(struct pairing *pairing)
{
    const ph_sample *current = pairing->toolkit->session->current;
    return pairing->selected != NO_TASK || !current ? pairing->selected : pairing_task_of(pairing, current);
}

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

static inline uint64_t time_of(const ph_sample *sample)
{
    return sample->fields & PH_FIELD_TIME ? sample->time : NO_TIME;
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

/* Around a call of the plugin that is about a task, whose sample may be long past. */
struct focus {
    uint32_t selected;
    bool kept;
};

static inline struct focus pairing_focus(struct pairing *pairing, struct focus focus)
{
    const struct focus earlier = {pairing->selected, pairing->kept};
    pairing_set_kept(pairing, focus.kept);
    pairing->selected = focus.selected;
    return earlier;
}

void pairing_configure(struct pairing *pairing);
MUST_USE struct error *pairing_begin(struct pairing *pairing);

/* These may call the plugin's handlers, under the caller's guard, and return their answer. */
static inline ph_status pairing_see_sample(struct pairing *pairing, const ph_sample *sample)
{
    ph_status status = PH_CONTINUE;
    for (size_t at = 0; at < pairing->sample_followers.count && status == PH_CONTINUE; at++)
        status = pairing->sample_followers.items[at]->see_sample(pairing->sample_followers.items[at], sample);
    return status;
}

ph_status pairing_see_record(struct pairing *pairing, const ph_record *record);
/* Gives the plugin's handlers the unfinished spans that wait for them. */
ph_status pairing_hand_over_unfinished(struct pairing *pairing);
/* An interval has ended; with `is_last`, the recording has. */
ph_status pairing_finish(struct pairing *pairing, bool is_last);
/* Unfinished spans that nobody took are a gap in the result. */
void pairing_account_for_unfinished(struct pairing *pairing);

/* Before `configure` runs for the next interval. It must make the same spans, locals and handlers of calls in the same
 * order, and gets these. */
void pairing_start_life(struct pairing *pairing);
/* Adds each number that may be an id in what outlives an interval. Payloads are opaque, so any of their words may be.
 */
void pairing_list_kept(const struct pairing *pairing, struct number_map *kept);
/* Call it once the machine has forgotten threads, whose places in its table are then NULL. */
void pairing_forget(struct pairing *pairing, const struct number_map *kept);

/* Whether it is a tracepoint of which only some occurrences were recorded. */
bool event_is_thinned(const ph_event *event);
/* Says that an event is paired, so that losses of its samples count. Returns the refusal of a thinned one, or NULL. */
MUST_USE struct error *pairing_check_event(struct toolkit *toolkit, const ph_event *event);

#endif
