/* Which spans the lost records can have touched. */
#ifndef PERFHOST_TOOLKIT_SPAN_LOSSES_H
#define PERFHOST_TOOLKIT_SPAN_LOSSES_H

#include <perfhost/abi.h>

#include "util/memory.h"

/* The task of a span that any thread may end. Other tasks are small dense numbers. */
#define NO_TASK UINT32_MAX

/* CPUs that are this far apart pass for one. */
enum { DISTINCT_CPUS = 256 };

struct cpu_set {
    uint64_t words[DISTINCT_CPUS / 64];
};

/* The latest loss of some kind. Zero is none. */
struct loss {
    /* Counts all losses, from 1. */
    uint64_t number;
    /* When it was reported, which is when it was over. */
    uint64_t time;
};

struct event_losses {
    bool is_paired;
    struct loss latest;
};

/* Zero is none. */
struct seen_losses {
    uint64_t count;
    uint64_t lost_samples;
    /* Of a full buffer: on an unknown CPU, on any, and on each. */
    struct loss unplaced;
    struct loss on_any_cpu;
    struct loss on_cpu[DISTINCT_CPUS];
    /* Of samples that never reached a buffer. */
    ARRAY(struct event_losses) of_event;
    /* Where each task has been seen. Its owner adds the tasks. */
    ARRAY(struct cpu_set) cpus_of_task;
};

/* `recording` has counted the record already. */
void losses_see(struct seen_losses *losses, const ph_lost_record *record, const ph_recording *recording);
void seen_losses_free(struct seen_losses *losses);

static inline void losses_see_task_on(struct seen_losses *losses, uint32_t task, int32_t cpu)
{
    losses->cpus_of_task.items[task].words[(uint32_t)cpu % DISTINCT_CPUS / 64] |= 1ULL << (uint32_t)cpu % 64;
}

/* For what began at `begin`, when `count` was `earlier`. NO_TASK stands for records that any CPU may write. */
bool losses_touch(const struct seen_losses *losses, uint64_t earlier, uint64_t begin, uint32_t task);

#endif
