#include "toolkit/span/pairing.h"

#include <stdatomic.h>

#include <inttypes.h>

/* Ids that are never used again keep one plugin from reading the payloads of another. */
static _Atomic uint64_t pairings_made;

struct spans *pairing_new_spans(struct toolkit *toolkit, uint32_t flags, uint32_t payload_size)
{
    if (!toolkit->pairing) {
        toolkit->pairing = NEW(struct pairing);
        toolkit->pairing->toolkit = toolkit;
        toolkit->pairing->machine = toolkit->session->machine;
        toolkit->pairing->first_id = (atomic_fetch_add(&pairings_made, 1) + 1) << 32;
        pairing_set_kept(toolkit->pairing, true);
    }
    toolkit->observes_samples = toolkit->observes_records = true;
    struct pairing *pairing = toolkit->pairing;
    if (pairing->sets_made < pairing->sets.count) {
        struct spans *earlier = pairing->sets.items[pairing->sets_made++];
        if (earlier->flags != flags || earlier->payload_size != payload_size)
            toolkit_misuse(toolkit, "made other spans for this interval than for the one before");
        return earlier;
    }
    pairing->sets_made++;
    return *ARRAY_PUSH(&pairing->sets) = spans_new(&toolkit->session->recording->view, flags, payload_size);
}

void pairing_free(struct pairing *pairing)
{
    if (!pairing)
        return;
    for (size_t at = 0; at < pairing->sets.count; at++)
        spans_free(pairing->sets.items[at]);
    free(pairing->sets.items);
    free(pairing->checked_events.items);
    free(pairing->tasks.items);
    free(pairing->free_tasks.items);
    free(pairing->task_of_thread.items);
    number_map_free(&pairing->task_of_payload_tid);
    number_map_free(&pairing->idle_task_of_cpu);
    free(pairing);
}

static const struct thread *thread_at(const struct pairing *pairing, ph_thread_id thread)
{
    return pairing->machine->threads.items[thread];
}

static uint32_t new_task(struct pairing *pairing, int32_t tid, ph_comm_id comm, ph_thread_id thread)
{
    const uint32_t id = pairing->free_tasks.count ? pairing->free_tasks.items[--pairing->free_tasks.count]
                                                  : (uint32_t)pairing->tasks.count;
    *ARRAY_REACH(&pairing->tasks, id) = (struct task){{sizeof(ph_task), id, tid, comm}, thread, false};
    return id;
}

/* A task that was known by its tid alone becomes the first thread that is seen with that tid. */
static uint32_t task_of_thread(struct pairing *pairing, ph_thread_id thread)
{
    uint32_t *known = ARRAY_REACH(&pairing->task_of_thread, thread);
    if (*known)
        return *known - 1;
    const int32_t tid = thread_at(pairing, thread)->kernel_tid ?: thread_at(pairing, thread)->view.tid;
    uint32_t task = number_map_get(&pairing->task_of_payload_tid, (uint32_t)tid);
    if (task != NO_ID && pairing->tasks.items[task].thread == NO_ID && !pairing->tasks.items[task].exited)
        pairing->tasks.items[task].thread = thread;
    else
        task = new_task(pairing, tid, thread_at(pairing, thread)->view.comm, thread);
    pairing->tasks.items[task].exited = thread_at(pairing, thread)->exited;
    *known = task + 1;
    return task;
}

/* The idle tasks of all CPUs have the tid 0. */
static uint32_t idle_task(struct pairing *pairing, int32_t cpu)
{
    uint32_t task = number_map_get(&pairing->idle_task_of_cpu, (uint32_t)cpu);
    if (task == NO_ID)
        number_map_set(&pairing->idle_task_of_cpu, (uint32_t)cpu,
                       task = new_task(pairing, 0, thread_at(pairing, 0)->view.comm, 0));
    return task;
}

uint32_t pairing_task_of(struct pairing *pairing, const ph_sample *sample)
{
    return sample->tid ? task_of_thread(pairing, sample->thread) : idle_task(pairing, sample->cpu);
}

uint32_t pairing_process_of(struct pairing *pairing, uint32_t task)
{
    const ph_thread_id thread = pairing->tasks.items[task].thread;
    return thread == NO_ID || thread == PH_UNKNOWN ? task
                                                   : task_of_thread(pairing, thread_at(pairing, thread)->view.process);
}

ph_thread_id pairing_thread_of(struct pairing *pairing, struct task *task)
{
    if (task->thread != NO_ID)
        return task->thread;
    struct machine *machine = pairing->machine;
    task->stand_in = task->stand_in ?: machine_stand_in_thread(machine, task->view.tid);
    task->stand_in->named |= task->stand_in->view.comm != task->view.comm;
    task->stand_in->view.comm = task->view.comm;
    return task->stand_in->view.id;
}

static uint32_t task_without_thread(struct pairing *pairing, int32_t tid)
{
    uint32_t task = number_map_get(&pairing->task_of_payload_tid, (uint32_t)tid);
    if (task != NO_ID)
        return task;
    AUTO_FREE char *name = must_format(":%" PRId32, tid);
    task = new_task(pairing, tid, strings_intern(&pairing->machine->comms, name), NO_ID);
    number_map_set(&pairing->task_of_payload_tid, (uint32_t)tid, task);
    return task;
}

struct task *pairing_task_of_tid(struct pairing *pairing, const ph_sample *sample, int32_t tid, const char *comm)
{
    ph_host *host = pairing->toolkit->host;
    ph_thread_id thread;
    const uint32_t id = tid == 0                                ? idle_task(pairing, sample->cpu)
                        : host->find_thread(host, tid, &thread) ? task_of_thread(pairing, thread)
                                                                : task_without_thread(pairing, tid);
    struct task *task = &pairing->tasks.items[id];
    struct strings *comms = &pairing->machine->comms;
    task->view.tid = tid;
    if (!comm || !*comm) {
        if (task->thread != NO_ID && thread_at(pairing, task->thread)->named)
            task->view.comm = thread_at(pairing, task->thread)->view.comm;
        return task;
    }
    if (strcmp(comms->by_id.items[task->view.comm], comm) != 0)
        task->view.comm = strings_intern(comms, comm);
    if (tid && is_comm_field_of(sample, comm) && memchr(comm, '\0', KERNEL_COMM_SIZE)) {
        struct recent_tid *recent = &pairing->recent_tids[(uint32_t)tid % RECENT_TIDS];
        *recent = (struct recent_tid){pairing->machine->tid_changes, tid, id, .comm = task->view.comm};
        memcpy(recent->field, comm, KERNEL_COMM_SIZE);
    }
    return task;
}

static void close_task(struct pairing *pairing, struct task *task, uint32_t status, uint64_t time)
{
    task->exited = true;
    for (size_t at = 0; at < pairing->sets.count; at++)
        spans_close_task(pairing->sets.items[at], task->view.index, status, time);
}

/* When a second thread calls exec, all others exit, and it goes on under the tid of the main thread. */
static void follow_exec(struct pairing *pairing, const ph_comm_record *record)
{
    const uint32_t heir = task_of_thread(pairing, record->thread);
    const struct thread *caller = thread_at(pairing, record->thread)->exec_caller;
    if (caller) {
        const uint32_t from = task_of_thread(pairing, caller->view.id);
        close_task(pairing, &pairing->tasks.items[heir], PH_SPAN_NO_END, NO_TIME);
        for (size_t at = 0; at < pairing->sets.count; at++)
            spans_move_task(pairing->sets.items[at], from, heir);
    }
    pairing->tasks.items[heir].exited = false;
}

/* An earlier task with this tid is gone, though its exit may not have been seen. */
static void follow_fork(struct pairing *pairing, const ph_task_record *record)
{
    const uint32_t earlier = number_map_get(&pairing->task_of_payload_tid, (uint32_t)record->tid);
    if (earlier != NO_ID && pairing->tasks.items[earlier].thread == NO_ID)
        pairing->tasks.items[earlier].exited = true;
}

static void follow_exit(struct pairing *pairing, const ph_task_record *record)
{
    if (record->tid <= 0)
        return;
    const uint32_t task = task_of_thread(pairing, record->thread);
    const uint64_t time = record->origin->fields & PH_FIELD_TIME ? record->origin->time : record->time;
    close_task(pairing, &pairing->tasks.items[task], PH_SPAN_THREAD_EXITED, time);
}

void pairing_see_record(struct pairing *pairing, const ph_record *record)
{
    if (record->kind == PH_RECORD_EXIT)
        follow_exit(pairing, record->as.task);
    else if (record->kind == PH_RECORD_FORK)
        follow_fork(pairing, record->as.task);
    else if (record->kind == PH_RECORD_COMM && record->as.comm->flags & PH_COMM_EXEC)
        follow_exec(pairing, record->as.comm);
    else if (record->kind == PH_RECORD_CONTEXT_SWITCH)
        pairing_see_time(pairing, record->as.context_switch->origin->time);
}

void pairing_close_all(struct pairing *pairing)
{
    /* What began after an exit, or belongs to a tid that was used again, did not last until the end. */
    for (struct task *task = pairing->tasks.items; task < pairing->tasks.items + pairing->tasks.count; task++)
        if (task->exited || (task->thread != NO_ID && thread_at(pairing, task->thread)->exited))
            close_task(pairing, task, PH_SPAN_NO_END, NO_TIME);
    for (size_t at = 0; at < pairing->sets.count; at++)
        spans_close_all(pairing->sets.items[at], pairing->last_time);
}

void pairing_account_for_unfinished(struct pairing *pairing)
{
    uint64_t count = 0;
    pairing_set_kept(pairing, true);
    for (size_t at = 0; at < pairing->sets.count; at++)
        while (spans_take_unfinished(pairing->sets.items[at]))
            count++;
    if (count)
        gaps_add_once(&pairing->toolkit->gaps,
                      &(struct gap){GAP_UNFINISHED_SPANS, toolkit_plugin_name(pairing->toolkit), .amounts = {count}});
}

void pairing_start_life(struct pairing *pairing)
{
    pairing->sets_made = 0;
}

void pairing_list_kept(const struct pairing *pairing, struct number_map *kept)
{
    for (size_t at = 0; at < pairing->sets.count; at++)
        spans_list_kept(pairing->sets.items[at], kept);
    for (const struct task *task = pairing->tasks.items; task < pairing->tasks.items + pairing->tasks.count; task++) {
        if (task->exited && number_map_get(kept, task->view.index) == NO_ID)
            continue;
        number_map_set(kept, task->view.comm, 0);
        if (task->stand_in)
            number_map_set(kept, task->stand_in->view.id, 0);
    }
}

void pairing_forget(struct pairing *pairing, const struct number_map *kept)
{
    struct number_map of_payload_tid = {0};
    pairing->free_tasks.count = 0;
    for (uint32_t id = (uint32_t)pairing->tasks.count; id--;) {
        struct task *task = &pairing->tasks.items[id];
        if (task->thread != NO_ID && !thread_at(pairing, task->thread)) {
            pairing->task_of_thread.items[task->thread] = 0;
            close_task(pairing, task, PH_SPAN_NO_END, NO_TIME);
            task->thread = NO_ID;
        }
        if (task->thread == NO_ID && task->exited && number_map_get(kept, id) == NO_ID) {
            *task = (struct task){.view.index = id, .thread = NO_ID, .exited = true};
            *ARRAY_PUSH(&pairing->free_tasks) = id;
        } else if (number_map_get(&pairing->task_of_payload_tid, (uint32_t)task->view.tid) == id) {
            number_map_set(&of_payload_tid, (uint32_t)task->view.tid, id);
        }
    }
    number_map_free(&pairing->task_of_payload_tid);
    pairing->task_of_payload_tid = of_payload_tid;
    memset(pairing->recent_tids, 0, sizeof pairing->recent_tids);
}

bool event_is_thinned(const ph_event *event)
{
    return event->type == PH_EVENT_TYPE_TRACEPOINT && (event->flags & PH_EVENT_FREQUENCY || event->period > 1);
}

struct error *pairing_check_event(const struct toolkit *toolkit, const ph_event *event)
{
    if (!event_is_thinned(event))
        return NULL;
    return error_failed("%s pairs beginnings with ends, so it needs every %s, and %s has only some (%s %" PRIu64 ").\n"
                        "Record without -F and -c, or give each tracepoint its own period: -e %.*s/period=1/",
                        toolkit_plugin_name(toolkit), event->name, toolkit->session->recording->label,
                        event->flags & PH_EVENT_FREQUENCY ? "-F" : "-c", event->period, (int)strcspn(event->name, "/"),
                        event->name);
}
