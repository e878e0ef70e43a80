/* The recorded machine at the time of the current record: its threads, their names and their address spaces. */
#ifndef PERFHOST_MACHINE_MACHINE_H
#define PERFHOST_MACHINE_MACHINE_H

#include "machine/cgroups.h"
#include "machine/space.h"

struct process {
    struct space space;
    /* The first code that its program mapped, which is the program's own; no module until then. */
    struct mapping program;
    /* NULL until it has memory for a runtime to compile into. */
    const struct module *perf_map;
    /* Its threads since the last exec, but for the first: a list through `earlier_in_process`. */
    struct thread *latest_thread;
    uint32_t live_threads;
    /* Whether its program is a 32-bit one on a 64-bit machine. */
    bool is_32_bit;
    /* Only while threads are being forgotten. */
    bool is_kept;
};

/* Its address never changes. */
struct thread {
    ph_thread view;
    struct process *process;
    struct thread *earlier_in_process;
    /* For the first thread of a process: the other thread, if it was one, that called the latest exec. That thread
     * goes on as this one. */
    const struct thread *exec_caller;
    /* Its tid outside all PID namespaces, if a tracepoint has shown that to be another; otherwise 0. */
    int32_t kernel_tid;
    /* Whether a record gave the name; otherwise it is ":TID". */
    bool named;
    bool exited;
    /* How many threads had exited once it did. */
    uint64_t exit_number;
};

/* A process can still be sampled just after its exit, so this many keep their mappings. */
enum { RECENT_EXITS = 2048 };

struct machine {
    const struct recording *recording;
    /* NULL at the id of one that has been forgotten. */
    ARRAY(struct thread *) threads;
    vacancies vacant_threads;
    ARRAY(struct process *) processes;
    /* The memory of those that have been forgotten. */
    ARRAY(struct thread *) spare_threads;
    ARRAY(struct process *) spare_processes;
    uint64_t thread_exits;
    struct number_map thread_by_tid;
    struct number_map thread_by_kernel_tid;
    /* It grows whenever one of those two changes. */
    uint64_t tid_changes;
    struct strings comms;
    struct modules modules;
    struct space kernel;
    struct cgroups cgroups;
    bool has_guest;
    bool has_32_bit_process;
    /* The last generation given to a space. */
    uint64_t generation;
    struct process *recent_exits[RECENT_EXITS];
    size_t exit_count;
    struct arena arena;
};

struct machine *machine_new(const struct recording *recording);
void machine_free(struct machine *machine);

/* False too for one that has been forgotten. */
static inline bool machine_has_thread(const struct machine *machine, ph_thread_id id)
{
    return id < machine->threads.count && machine->threads.items[id];
}

/* NULL for a tid that has not been seen. */
static inline struct thread *machine_find_thread(const struct machine *machine, int32_t tid)
{
    const uint32_t id = number_map_get(&machine->thread_by_tid, (uint32_t)tid);
    return id == NO_ID ? NULL : machine->threads.items[id];
}

/* The same for a tid that may come from a tracepoint's payload. In a recording that was made in a PID namespace, such a
 * tid is the kernel's own, and not that of the samples. */
const struct thread *machine_find_thread_by_any_tid(const struct machine *machine, int32_t tid);
void machine_learn_kernel_tid(struct machine *machine, ph_thread_id id, int32_t kernel_tid);

/* For a sample of a tracepoint: the tid in its payload, or else its own. */
static inline int32_t kernel_tid_of(const ph_sample *sample)
{
    enum { COMMON_PID_OFFSET = 4 };
    int32_t common_pid = sample->tid;
    if (sample->raw_size >= COMMON_PID_OFFSET + sizeof common_pid)
        memcpy(&common_pid, sample->raw + COMMON_PID_OFFSET, sizeof common_pid);
    return common_pid;
}

/* Call it for each sample of a tracepoint, once the sample has its thread. */
static inline void machine_see_tracepoint(struct machine *machine, const ph_sample *sample)
{
    if (UNLIKELY(kernel_tid_of(sample) != sample->tid))
        machine_learn_kernel_tid(machine, sample->thread, kernel_tid_of(sample));
}

/* The thread that has a tid now, made if need be. `pid` may be -1. */
struct thread *machine_thread(struct machine *machine, int32_t pid, int32_t tid);

/* A thread for a tid that only a payload has named. No tid leads to it, since that may be of another namespace. */
struct thread *machine_stand_in_thread(struct machine *machine, int32_t tid);

/* Each of these applies a record, and fills in its ids. */
void machine_comm(struct machine *machine, ph_comm_record *record, const char *name);
void machine_fork(struct machine *machine, ph_task_record *record);
void machine_exit(struct machine *machine, ph_task_record *record);
/* Programs copy their code to anonymous memory in its place, and runtimes compile where an unloaded file lay. If the
 * record may be either, the result is the file's code that it covered; otherwise it has no module. */
struct mapping machine_mmap(struct machine *machine, ph_mmap_record *record);
/* Says that it was a copy. */
void machine_restore_code(struct machine *machine, const struct thread *thread, struct mapping covered);

/* A function that the kernel made; with no name, one that it removed. */
void machine_kernel_symbol(struct machine *machine, uint64_t start, uint64_t length, const char *name);
/* A function from a jitdump, which `mapping.module` is. */
void machine_jit_code(struct machine *machine, int32_t pid, struct mapping mapping);

/* What a thread has at an address in a PH_MODE_, or NULL. With PH_MODE_UNKNOWN: in user space, or else the kernel. */
const struct mapping *machine_find_mapping(const struct machine *machine, const struct thread *thread, unsigned mode,
                                           uint64_t address);

#endif
