/* The recorded machine at the time of the current record: its threads, their names and their address spaces. */
#ifndef PERFHOST_MACHINE_MACHINE_H
#define PERFHOST_MACHINE_MACHINE_H

#include "machine/space.h"

struct process {
    struct space space;
    uint32_t live_threads;
};

/* Its address never changes. */
struct thread {
    ph_thread view;
    struct process *process;
    /* Whether a record gave the name; otherwise it is ":TID". */
    bool named;
    bool exited;
};

/* A process can still be sampled just after its exit, so this many keep their mappings. */
enum { RECENT_EXITS = 2048 };

struct machine {
    const struct recording *recording;
    ARRAY(struct thread *) threads;
    struct number_map thread_by_tid;
    struct strings comms;
    struct modules modules;
    struct space kernel;
    /* The last generation given to a space. */
    uint64_t generation;
    struct process *recent_exits[RECENT_EXITS];
    size_t exit_count;
    struct arena arena;
};

struct machine *machine_new(const struct recording *recording);
void machine_free(struct machine *machine);

/* NULL for a tid that has not been seen. */
static inline struct thread *machine_find_thread(const struct machine *machine, int32_t tid)
{
    const uint32_t id = number_map_get(&machine->thread_by_tid, (uint32_t)tid);
    return id == NO_ID ? NULL : machine->threads.items[id];
}

/* The thread that has a tid now, made if need be. `pid` may be -1. */
struct thread *machine_thread(struct machine *machine, int32_t pid, int32_t tid);

/* Each of these applies a record, and fills in its ids. */
void machine_comm(struct machine *machine, ph_comm_record *record, const char *name);
void machine_fork(struct machine *machine, ph_task_record *record);
void machine_exit(struct machine *machine, ph_task_record *record);
void machine_mmap(struct machine *machine, ph_mmap_record *record);

/* A function that the kernel made; with no name, one that it removed. */
void machine_kernel_symbol(struct machine *machine, uint64_t start, uint64_t length, const char *name);
/* A function from a jitdump, which `mapping.module` is. */
void machine_jit_code(struct machine *machine, int32_t pid, struct mapping mapping);

/* What a thread has at an address in a PH_MODE_, or NULL. With PH_MODE_UNKNOWN: in user space, or else the kernel. */
const struct mapping *machine_find_mapping(const struct machine *machine, const struct thread *thread, unsigned mode,
                                           uint64_t address);

#endif
