#include "toolkit/span/pairing.h"

#include <stdatomic.h>

#include <inttypes.h>

#include "load/guard.h"

/* A loop over the followers that have a function. */
#define EACH_FOLLOWER(follower, pairing, function)                                                          \
    for (struct follower **next_ = (pairing)->followers.items, *(follower);                                 \
         next_ < (pairing)->followers.items + (pairing)->followers.count && ((follower) = *next_); next_++) \
        if ((follower)->function)

/* Ids that are never used again keep one plugin from reading the payloads of another. */
static _Atomic uint64_t pairings_made;

struct pairing *pairing_of(struct toolkit *toolkit)
{
    if (!toolkit->pairing) {
        toolkit->pairing = NEW(struct pairing);
        toolkit->pairing->toolkit = toolkit;
        toolkit->pairing->machine = toolkit->session->machine;
        toolkit->pairing->first_id = (atomic_fetch_add(&pairings_made, 1) + 1) << 32;
        pairing_set_kept(toolkit->pairing, true);
    }
    if (!toolkit->configured)
        toolkit->observes_samples = toolkit->observes_records = true;
    return toolkit->pairing;
}

void pairing_add_follower(struct pairing *pairing, struct follower *follower)
{
    struct follower **place = ARRAY_PUSH(&pairing->followers);
    for (; place > pairing->followers.items && place[-1]->stage > follower->stage; place--)
        *place = place[-1];
    *place = follower;
    if (follower->see_sample)
        *ARRAY_PUSH(&pairing->sample_followers) = follower;
}

struct spans *pairing_new_spans(struct toolkit *toolkit, uint32_t flags, uint32_t payload_size)
{
    struct pairing *pairing = pairing_of(toolkit);
    if (pairing->sets_made < pairing->sets.count) {
        struct spans *earlier = pairing->sets.items[pairing->sets_made++];
        if (earlier->flags != flags || earlier->payload_size != payload_size)
            toolkit_misuse(toolkit, "made other spans for this interval than for the one before");
        return earlier;
    }
    pairing->sets_made++;
    return *ARRAY_PUSH(&pairing->sets) = *ARRAY_PUSH(&pairing->all_sets) =
               spans_new(&pairing->losses, flags, payload_size);
}

struct spans *pairing_new_private_spans(struct toolkit *toolkit, uint32_t flags, uint32_t payload_size)
{
    struct pairing *pairing = pairing_of(toolkit);
    struct spans *spans = *ARRAY_PUSH(&pairing->all_sets) = spans_new(&pairing->losses, flags, payload_size);
    spans->leaves_unkept = true;
    return spans;
}

void pairing_free(struct pairing *pairing)
{
    if (!pairing)
        return;
    EACH_FOLLOWER(follower, pairing, free)
    follower->free(follower);
    free(pairing->followers.items);
    free(pairing->sample_followers.items);
    free(pairing->unfinished_handlers.items);
    seen_losses_free(&pairing->losses);
    for (size_t at = 0; at < pairing->all_sets.count; at++)
        spans_free(pairing->all_sets.items[at]);
    free(pairing->all_sets.items);
    free(pairing->sets.items);
    free(pairing->checked_events.items);
    free(pairing->tasks.items);
    free(pairing->free_tasks.items);
    free(pairing->task_of_thread.items);
    number_map_free(&pairing->task_of_payload_tid);
    number_map_free(&pairing->tasks_without_tid);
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
    *ARRAY_REACH(&pairing->tasks, id) = (struct task){{sizeof(ph_task), id, tid, comm, thread}, thread};
    *ARRAY_REACH(&pairing->losses.cpus_of_task, id) = (struct cpu_set){0};
    return id;
}

/* A task that was known by its tid alone becomes the first thread that is seen with that tid. */
uint32_t pairing_task_of_thread(struct pairing *pairing, ph_thread_id thread)
{
    uint32_t *known = ARRAY_REACH(&pairing->task_of_thread, thread);
    if (*known)
        return *known - 1;
    const int32_t tid = thread_at(pairing, thread)->kernel_tid ?: thread_at(pairing, thread)->view.tid;
    uint32_t task = number_map_get(&pairing->task_of_payload_tid, (uint32_t)tid);
    if (task != NO_ID && pairing->tasks.items[task].thread == NO_ID && !pairing->tasks.items[task].exited)
        pairing->tasks.items[task].thread = pairing->tasks.items[task].view.thread = thread;
    else
        task = new_task(pairing, tid, thread_at(pairing, thread)->view.comm, thread);
    pairing->tasks.items[task].exited = thread_at(pairing, thread)->exited;
    *known = task + 1;
    return task;
}

static uint32_t task_without_tid(struct pairing *pairing, uint64_t key)
{
    uint32_t task = number_map_get(&pairing->tasks_without_tid, key);
    if (task == NO_ID)
        number_map_set(&pairing->tasks_without_tid, key,
                       task = new_task(pairing, 0, thread_at(pairing, 0)->view.comm, 0));
    return task;
}

/* The idle tasks of all CPUs have the tid 0. */
static uint32_t idle_task(struct pairing *pairing, int32_t cpu)
{
    return task_without_tid(pairing, (uint32_t)cpu);
}

uint32_t pairing_outside_task(struct pairing *pairing, uint32_t kernel_tid)
{
    return task_without_tid(pairing, 1ULL << 32 | kernel_tid);
}

uint32_t pairing_look_up_task(struct pairing *pairing, const ph_sample *sample)
{
    return sample->tid ? pairing_task_of_thread(pairing, sample->thread) : idle_task(pairing, sample->cpu);
}

uint32_t pairing_process_of(struct pairing *pairing, uint32_t task)
{
    const ph_thread_id thread = pairing->tasks.items[task].thread;
    return thread == NO_ID || thread == PH_UNKNOWN
               ? task
               : pairing_task_of_thread(pairing, thread_at(pairing, thread)->view.process);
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
                        : host->find_thread(host, tid, &thread) ? pairing_task_of_thread(pairing, thread)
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

static ph_status tell_followers(struct pairing *pairing, struct turn turn)
{
    EACH_FOLLOWER(follower, pairing, see_turn)
    PH_TRY(follower->see_turn(follower, &turn));
    return PH_CONTINUE;
}

/* The spans of a process belong to its main thread, and outlive it. */
static void close_spans(struct pairing *pairing, uint32_t task, uint32_t per_process, uint64_t time)
{
    for (size_t at = 0; at < pairing->all_sets.count; at++)
        if ((pairing->all_sets.items[at]->flags & PH_SPANS_PER_PROCESS) == per_process)
            spans_close_task(pairing->all_sets.items[at], task,
                             time == NO_TIME ? PH_SPAN_NO_END : PH_SPAN_THREAD_EXITED, time);
}

static ph_status end_thread(struct pairing *pairing, uint32_t task, uint64_t time)
{
    pairing->tasks.items[task].exited = true;
    close_spans(pairing, task, 0, time);
    PH_TRY(tell_followers(pairing, (struct turn){TURN_THREAD_END, task, task, time}));
    const ph_thread_id thread = pairing->tasks.items[task].thread;
    if (thread != NO_ID && thread_at(pairing, thread)->process->live_threads)
        return PH_CONTINUE;
    const uint32_t process = pairing_process_of(pairing, task);
    close_spans(pairing, process, PH_SPANS_PER_PROCESS, time);
    return tell_followers(pairing, (struct turn){TURN_PROCESS_END, process, process, time});
}

/* When a second thread calls exec, all others exit, and it goes on under the tid of the main thread. */
static ph_status follow_exec(struct pairing *pairing, const ph_comm_record *record)
{
    const uint32_t heir = pairing_task_of_thread(pairing, record->thread);
    const struct thread *caller = thread_at(pairing, record->thread)->exec_caller;
    const uint32_t from = caller ? pairing_task_of_thread(pairing, caller->view.id) : heir;
    if (caller) {
        close_spans(pairing, heir, 0, NO_TIME);
        for (size_t at = 0; at < pairing->all_sets.count; at++)
            spans_move_task(pairing->all_sets.items[at], from, heir);
        pairing->losses.cpus_of_task.items[heir] = pairing->losses.cpus_of_task.items[from];
    }
    pairing->tasks.items[heir].exited = false;
    const ph_status status = tell_followers(pairing, (struct turn){TURN_EXEC, heir, from, time_of(record->origin)});
    pairing->tasks.items[heir].is_command = false;
    return status;
}

/* perf gives the process of its command this name until the exec, in a record that it makes up. */
static void see_name(struct pairing *pairing, const ph_comm_record *record)
{
    if (!record->origin->time && strcmp(pairing->machine->comms.by_id.items[record->comm], "perf-exec") == 0) {
        const uint32_t task = pairing_task_of_thread(pairing, record->thread);
        pairing->tasks.items[task].is_command = true;
    }
}

static ph_status follow_fork(struct pairing *pairing, const ph_task_record *record)
{
    /* An earlier task with this tid is gone, though its exit may not have been seen. */
    const uint32_t earlier = number_map_get(&pairing->task_of_payload_tid, (uint32_t)record->tid);
    if (earlier != NO_ID && pairing->tasks.items[earlier].thread == NO_ID)
        pairing->tasks.items[earlier].exited = true;
    /* perf makes up forks, without a time, for the tasks that run already. */
    const struct thread *parent = machine_find_thread(pairing->machine, record->parent_tid);
    if (!pairing->followers.count || !record->time || !parent || record->tid <= 0)
        return PH_CONTINUE;
    return tell_followers(pairing, (struct turn){TURN_FORK, pairing_task_of_thread(pairing, record->thread),
                                                 pairing_task_of_thread(pairing, parent->view.id), record->time});
}

static ph_status follow_exit(struct pairing *pairing, const ph_task_record *record)
{
    const uint64_t time = record->origin->fields & PH_FIELD_TIME ? record->origin->time : record->time;
    return record->tid > 0 ? end_thread(pairing, pairing_task_of_thread(pairing, record->thread), time) : PH_CONTINUE;
}

static void see_origin(struct pairing *pairing, const ph_sample *origin)
{
    if (origin->tid > 0)
        losses_see_task_on(&pairing->losses, pairing_task_of(pairing, origin), origin->cpu);
}

void pairing_configure(struct pairing *pairing)
{
    EACH_FOLLOWER(follower, pairing, configure)
    follower->configure(follower);
}

struct error *pairing_begin(struct pairing *pairing)
{
    EACH_FOLLOWER(follower, pairing, begin)
    TRY(follower->begin(follower));
    return NULL;
}

ph_status pairing_see_record(struct pairing *pairing, const ph_record *record)
{
    if (record->kind == PH_RECORD_EXIT)
        return follow_exit(pairing, record->as.task);
    if (record->kind == PH_RECORD_FORK)
        return follow_fork(pairing, record->as.task);
    if (record->kind == PH_RECORD_COMM && record->as.comm->flags & PH_COMM_EXEC)
        return follow_exec(pairing, record->as.comm);
    if (record->kind == PH_RECORD_COMM && pairing->files) {
        see_name(pairing, record->as.comm);
    } else if (record->kind == PH_RECORD_CONTEXT_SWITCH) {
        pairing_see_time(pairing, record->as.context_switch->origin->time);
        see_origin(pairing, record->as.context_switch->origin);
    } else if (record->kind == PH_RECORD_LOST) {
        see_origin(pairing, record->as.lost->origin);
        losses_see(&pairing->losses, record->as.lost, &pairing->toolkit->session->recording->view);
    }
    return PH_CONTINUE;
}

ph_status pairing_hand_over_unfinished(struct pairing *pairing)
{
    struct toolkit *toolkit = pairing->toolkit;
    for (size_t at = 0; at < pairing->unfinished_handlers.count; at++) {
        struct unfinished_handler *handler = &pairing->unfinished_handlers.items[at];
        for (const struct span_entry *entry; handler->function && (entry = spans_take_unfinished(handler->spans));) {
            const struct focus earlier = pairing_focus(pairing, (struct focus){entry->task, true});
            toolkit->thread_of_unfinished = entry->view.thread;
            guard.callback = "for an unfinished span";
            const ph_status status = handler->function(toolkit->state, &entry->view, toolkit->host);
            pairing_focus(pairing, earlier);
            if (status == PH_UNSUBSCRIBE)
                handler->function = NULL;
            else if (status != PH_CONTINUE || *toolkit->fault)
                return status;
        }
    }
    return PH_CONTINUE;
}

ph_status pairing_finish(struct pairing *pairing, bool is_last)
{
    /* What began after an exit, or belongs to a tid that was used again, did not last until the end. */
    for (uint32_t id = 0; id < pairing->tasks.count; id++) {
        const struct task *task = &pairing->tasks.items[id];
        if (task->exited || (task->thread != NO_ID && thread_at(pairing, task->thread)->exited))
            PH_TRY(end_thread(pairing, id, NO_TIME));
    }
    for (size_t at = 0; is_last && at < pairing->all_sets.count; at++)
        spans_close_all(pairing->all_sets.items[at], pairing->last_time);
    PH_TRY(pairing_hand_over_unfinished(pairing));
    EACH_FOLLOWER(follower, pairing, finish)
    PH_TRY(follower->finish(follower, is_last));
    return pairing_hand_over_unfinished(pairing);
}

void pairing_account_for_unfinished(struct pairing *pairing)
{
    uint64_t count = 0;
    pairing_set_kept(pairing, true);
    for (size_t at = 0; at < pairing->sets.count; at++) {
        struct spans *spans = pairing->sets.items[at];
        count += spans->dropped_unfinished;
        spans->dropped_unfinished = 0;
        while (spans_take_unfinished(spans))
            count++;
    }
    if (count)
        gaps_add_once(&pairing->toolkit->gaps,
                      &(struct gap){GAP_UNFINISHED_SPANS, toolkit_plugin_name(pairing->toolkit), .amounts = {count}});
}

void pairing_start_life(struct pairing *pairing)
{
    pairing->sets_made = pairing->unfinished_handlers.count = 0;
    EACH_FOLLOWER(follower, pairing, start_life)
    follower->start_life(follower);
}

void pairing_list_kept(const struct pairing *pairing, struct number_map *kept)
{
    for (size_t at = 0; at < pairing->all_sets.count; at++)
        spans_list_kept(pairing->all_sets.items[at], kept);
    EACH_FOLLOWER(follower, pairing, list_kept)
    follower->list_kept(follower, kept);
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
            task->thread = NO_ID;
            task->exited = true;
        }
        if (task->thread == NO_ID && task->exited && number_map_get(kept, id) == NO_ID) {
            *task = (struct task){.view.index = id, .thread = NO_ID, .exited = true};
            *ARRAY_PUSH(&pairing->free_tasks) = id;
        } else if (!task->exited && number_map_get(&pairing->task_of_payload_tid, (uint32_t)task->view.tid) == id) {
            /* One that has exited may have lost its name and its stand-in, so its tid must not lead to it. */
            number_map_set(&of_payload_tid, (uint32_t)task->view.tid, id);
        }
    }
    number_map_free(&pairing->task_of_payload_tid);
    pairing->task_of_payload_tid = of_payload_tid;
    memset(pairing->recent_tids, 0, sizeof pairing->recent_tids);
    EACH_FOLLOWER(follower, pairing, forget)
    follower->forget(follower, kept);
}

bool event_is_thinned(const ph_event *event)
{
    return event->type == PH_EVENT_TYPE_TRACEPOINT && (event->flags & PH_EVENT_FREQUENCY || event->period > 1);
}

struct error *pairing_check_event(struct toolkit *toolkit, const ph_event *event)
{
    if (toolkit->pairing)
        ARRAY_REACH(&toolkit->pairing->losses.of_event, event->id)->is_paired = true;
    if (!event_is_thinned(event))
        return NULL;
    return error_failed("%s pairs beginnings with ends, so it needs every %s, and %s has only some (%s %" PRIu64 ").\n"
                        "Record without -F and -c, or give each tracepoint its own period: -e %.*s/period=1/",
                        toolkit_plugin_name(toolkit), event->name, toolkit->session->recording->label,
                        event->flags & PH_EVENT_FREQUENCY ? "-F" : "-c", event->period, (int)strcspn(event->name, "/"),
                        event->name);
}
