#include "machine/forgetting.h"

/* No record leads to a stand-in, which never exits. */
static bool may_be_met(const struct machine *machine, const struct thread *thread)
{
    return thread->exited ? machine->thread_exits - thread->exit_number < RECENT_THREAD_EXITS
                          : machine_find_thread(machine, thread->view.tid) == thread;
}

static void mark_threads(struct machine *machine, bool *marks)
{
    for (size_t id = 0; id < machine->threads.count; id++) {
        const struct thread *thread = machine->threads.items[id];
        if (!thread || !(marks[id] || may_be_met(machine, thread)))
            continue;
        marks[id] = true;
        for (; !marks[thread->view.process]; thread = machine->threads.items[thread->view.process])
            marks[thread->view.process] = true;
    }
}

static void unlink_unmarked(struct process *process, const bool *marks)
{
    for (struct thread **link = &process->latest_thread; *link;) {
        if (marks[(*link)->view.id])
            link = &(*link)->earlier_in_process;
        else
            *link = (*link)->earlier_in_process;
    }
}

static void sweep_processes(struct machine *machine, const bool *thread_marks)
{
    for (size_t at = 0; at < RECENT_EXITS; at++)
        if (machine->recent_exits[at] && !machine->recent_exits[at]->is_kept)
            machine->recent_exits[at] = NULL;
    size_t count = 0;
    for (size_t at = 0; at < machine->processes.count; at++) {
        struct process *process = machine->processes.items[at];
        if (process->is_kept) {
            process->is_kept = false;
            unlink_unmarked(process, thread_marks);
            machine->processes.items[count++] = process;
        } else {
            space_clear(&process->space);
            *process = (struct process){0};
            *ARRAY_PUSH(&machine->spare_processes) = process;
        }
    }
    machine->processes.count = count;
}

static void sweep_threads(struct machine *machine, const bool *marks)
{
    for (size_t id = 0; id < machine->threads.count; id++) {
        struct thread *thread = machine->threads.items[id];
        if (!thread || marks[id])
            continue;
        *thread = (struct thread){0};
        *ARRAY_PUSH(&machine->spare_threads) = thread;
        machine->threads.items[id] = NULL;
    }
    vacate_unmarked(&machine->vacant_threads, marks, machine->threads.count);
    number_map_keep(&machine->thread_by_tid, marks);
    number_map_keep(&machine->thread_by_kernel_tid, marks);
    machine->tid_changes++;
}

void machine_forget_threads(struct machine *machine, const struct number_map *kept)
{
    AUTO_FREE bool *marks = marks_of(kept, &machine->vacant_threads, machine->threads.count);
    AUTO_FREE bool *comm_marks = marks_of(kept, &machine->comms.vacant, machine->comms.by_id.count);
    mark_threads(machine, marks);
    for (size_t id = 0; id < machine->threads.count; id++) {
        struct thread *thread = machine->threads.items[id];
        if (!marks[id])
            continue;
        thread->process->is_kept = comm_marks[thread->view.comm] = true;
        if (thread->exec_caller && !marks[thread->exec_caller->view.id])
            thread->exec_caller = NULL;
    }
    sweep_processes(machine, marks);
    sweep_threads(machine, marks);
    strings_keep(&machine->comms, comm_marks);
}

void machine_mark_modules(const struct machine *machine, bool *marks)
{
    space_mark_modules(&machine->kernel, marks);
    for (size_t at = 0; at < machine->processes.count; at++) {
        const struct process *process = machine->processes.items[at];
        space_mark_modules(&process->space, marks);
        module_mark(process->program.module, marks);
        module_mark(process->perf_map, marks);
    }
    for (size_t id = 0; id < machine->modules.by_id.count; id++) {
        const struct module *module = machine->modules.by_id.items[id];
        /* The kernel's are few. Those in the recording's table are too, and what shared their path must stay known. A
         * jitdump goes on giving code when its own mapping has been covered. */
        const struct thread *writer = module->kind == MODULE_JITDUMP ? machine_find_thread(machine, module->pid) : NULL;
        if (marks[id])
            module_mark(module->inherited, marks);
        if (module->kind == MODULE_KERNEL || module->kind == MODULE_KERNEL_MODULE || module->has_listed_id ||
            (writer && writer->process->live_threads))
            module_mark(module, marks);
    }
}
