/* Threads and their names. Where perf has a rule for an odd case, this follows it. */
#include "machine/machine.h"

#include <stdio.h>

#include "machine/maps.h"

enum { IDLE_TID = 0, UNKNOWN_PID = -1 };

static void set_comm(struct machine *machine, struct thread *thread, const char *name)
{
    thread->view.comm = strings_intern(&machine->comms, name);
    thread->named = true;
}

static void mark_exited(struct machine *machine, struct thread *thread)
{
    if (thread->exited)
        return;
    thread->exited = true;
    thread->exit_number = ++machine->thread_exits;
    if (--thread->process->live_threads)
        return;
    struct process **oldest = &machine->recent_exits[machine->exit_count++ % RECENT_EXITS];
    if (*oldest && !(*oldest)->live_threads)
        space_clear(&(*oldest)->space);
    *oldest = thread->process;
}

static struct process *add_process(struct machine *machine)
{
    struct process *process = machine->spare_processes.count
                                  ? machine->spare_processes.items[--machine->spare_processes.count]
                                  : ARENA_NEW(&machine->arena, struct process);
    return *ARRAY_PUSH(&machine->processes) = process;
}

static void join_process(struct machine *machine, struct thread *thread, int32_t pid)
{
    thread->view.pid = pid;
    if (pid != UNKNOWN_PID && pid != thread->view.tid) {
        const struct thread *leader = machine_thread(machine, pid, pid);
        if (thread->process)
            mark_exited(machine, thread);
        thread->process = leader->process;
        thread->view.process = leader->view.id;
        thread->earlier_in_process = thread->process->latest_thread;
        thread->process->latest_thread = thread;
    } else if (thread->process) {
        return;
    } else {
        thread->process = add_process(machine);
    }
    thread->exited = false;
    thread->process->live_threads++;
}

static struct thread *add_thread(struct machine *machine, int32_t tid)
{
    char name[16];
    snprintf(name, sizeof name, ":%d", tid);
    const ph_thread_id id = take_vacancy(&machine->vacant_threads, machine->threads.count);
    struct thread *thread = machine->spare_threads.count ? machine->spare_threads.items[--machine->spare_threads.count]
                                                         : ARENA_NEW(&machine->arena, struct thread);
    thread->view = (ph_thread){sizeof(ph_thread), id, UNKNOWN_PID, tid, strings_intern(&machine->comms, name), id};
    return *ARRAY_REACH(&machine->threads, id) = thread;
}

/* Any earlier thread with this tid is gone. */
static struct thread *new_thread(struct machine *machine, int32_t pid, int32_t tid)
{
    struct thread *earlier = machine_find_thread(machine, tid);
    if (earlier)
        mark_exited(machine, earlier);
    struct thread *thread = add_thread(machine, tid);
    number_map_set(&machine->thread_by_tid, (uint32_t)tid, thread->view.id);
    machine->tid_changes++;
    join_process(machine, thread, pid);
    return thread;
}

struct thread *machine_stand_in_thread(struct machine *machine, int32_t tid)
{
    struct thread *thread = add_thread(machine, tid);
    join_process(machine, thread, UNKNOWN_PID);
    return thread;
}

struct machine *machine_new(const struct recording *recording)
{
    struct machine *machine = NEW(struct machine);
    machine->recording = recording;
    modules_init(&machine->modules);
    set_comm(machine, new_thread(machine, IDLE_TID, IDLE_TID), "swapper");
    return machine;
}

void machine_free(struct machine *machine)
{
    for (size_t at = 0; at < machine->processes.count; at++)
        space_clear(&machine->processes.items[at]->space);
    space_clear(&machine->kernel);
    free(machine->threads.items);
    free(machine->vacant_threads.items);
    free(machine->processes.items);
    free(machine->spare_threads.items);
    free(machine->spare_processes.items);
    number_map_free(&machine->thread_by_tid);
    number_map_free(&machine->thread_by_kernel_tid);
    strings_free(&machine->comms);
    modules_free(&machine->modules);
    cgroups_free(&machine->cgroups);
    arena_free(&machine->arena);
    free(machine);
}

struct thread *machine_thread(struct machine *machine, int32_t pid, int32_t tid)
{
    struct thread *thread = machine_find_thread(machine, tid);
    if (!thread)
        return new_thread(machine, pid, tid);
    if (thread->view.pid == UNKNOWN_PID && pid != UNKNOWN_PID)
        join_process(machine, thread, pid);
    return thread;
}

const struct thread *machine_find_thread_by_any_tid(const struct machine *machine, int32_t tid)
{
    const uint32_t id = number_map_get(&machine->thread_by_kernel_tid, (uint32_t)tid);
    return id == NO_ID ? machine_find_thread(machine, tid) : machine->threads.items[id];
}

void machine_learn_kernel_tid(struct machine *machine, ph_thread_id id, int32_t kernel_tid)
{
    struct thread *thread = machine->threads.items[id];
    if (machine->recording->swapped)
        kernel_tid = (int32_t)__builtin_bswap32((uint32_t)kernel_tid);
    /* All tasks outside the namespace have the tid 0, and one that has been reaped has -1. */
    if (kernel_tid == thread->kernel_tid || kernel_tid == thread->view.tid || kernel_tid <= 0 || thread->view.tid <= 0)
        return;
    thread->kernel_tid = kernel_tid;
    number_map_set(&machine->thread_by_kernel_tid, (uint32_t)kernel_tid, id);
    machine->tid_changes++;
}

/* An exec ends all other threads. If the caller is not the first thread, that one exits, and the caller takes over its
 * tid without an exit of its own. */
static void end_other_threads(struct machine *machine, struct thread *first, bool first_had_exited)
{
    size_t live = 0;
    for (struct thread *other = first->process->latest_thread; other; other = other->earlier_in_process) {
        if (other->exited || other == first)
            continue;
        first->exec_caller = other;
        live++;
        mark_exited(machine, other);
    }
    if (live != 1 || !first_had_exited)
        first->exec_caller = NULL;
    first->process->latest_thread = NULL;
}

void machine_comm(struct machine *machine, ph_comm_record *record, const char *name)
{
    struct thread *thread = machine_thread(machine, record->pid, record->tid);
    const bool had_exited = thread->exited;
    thread->process->live_threads += had_exited;
    thread->exited = false;
    if (record->flags & PH_COMM_EXEC) {
        end_other_threads(machine, thread, had_exited);
        maps_start_program(machine, thread->process);
    }
    set_comm(machine, thread, name);
    record->thread = thread->view.id;
    record->comm = thread->view.comm;
}

void machine_fork(struct machine *machine, ph_task_record *record)
{
    struct thread *parent = machine_thread(machine, record->parent_pid, record->parent_tid);
    /* The exit of an earlier thread with the parent's tid was lost. */
    if (parent->view.pid != record->parent_pid)
        parent = new_thread(machine, record->parent_pid, record->parent_tid);
    struct thread *child = new_thread(machine, record->pid, record->tid);
    if (parent->named) {
        child->view.comm = parent->view.comm;
        child->named = true;
    }
    /* perf marks the forks that it makes up for running processes: their mappings follow. */
    if (child->view.pid != parent->view.pid && child->view.pid == child->view.tid &&
        !(record->origin->misc & MISC_FORK_EXEC))
        maps_inherit(machine, child, parent->process);
    record->thread = child->view.id;
}

void machine_exit(struct machine *machine, ph_task_record *record)
{
    struct thread *thread = machine_thread(machine, record->pid, record->tid);
    mark_exited(machine, thread);
    record->thread = thread->view.id;
}
