/* Locals: a plugin's own state for each thread, process or CPU. It follows forks and exits, and outlives an interval.
 * [since 1.2]
 *
 * No filter disturbs it: as with spans, the plugin also gets the samples, records and calls that the filters drop, and
 * its additions to aggregates and profiles are then ignored. */
#ifndef PERFHOST_ABI_LOCALS_H
#define PERFHOST_ABI_LOCALS_H

#include "base.h"

#define PH_EXTENSION_LOCALS "locals/1"

/* What a local belongs to. A process lives until its last thread ends. */
#define PH_PER_THREAD 1
#define PH_PER_PROCESS 2
#define PH_PER_CPU 3

/* A new thread or process starts with a copy of its parent's. */
#define PH_LOCALS_INHERITED 0x1U
/* An exec ends it, and the new program starts with another. */
#define PH_LOCALS_END_AT_EXEC 0x2U

#define PH_MAX_LOCAL_SIZE 65536

/* Why a local ends. */
#define PH_LOCAL_EXITED 0
#define PH_LOCAL_EXEC 1
#define PH_LOCAL_RECORDING_ENDED 2

/* It and its value are [call]. */
typedef struct ph_ended_local {
    uint32_t size;
    /* A PH_LOCAL_ value. */
    uint32_t cause;
    /* PH_NO_VALUE when the exit was not recorded. */
    uint64_t time;
    /* The thread, or the main thread of the process, and its latest name. For a CPU, the idle task. */
    ph_thread_id thread;
    ph_comm_id comm;
    /* -1 unless it is a CPU's. */
    int32_t cpu;
    uint32_t reserved;
    void *value;
} ph_ended_local;

/* No two in a process are equal, and none is 0. */
typedef uint64_t ph_locals_id;

typedef struct ph_locals_api {
    uint32_t size;
    uint32_t reserved;

    /* `owner` is a PH_PER_ value. [configure] */
    ph_locals_id (*create)(ph_host *host, uint32_t owner, uint32_t flags, uint32_t size);
    /* That of the current sample, record or call, or of the task that was selected. `size` is that of `create`. It is
     * zero at first, and aligned to 8 bytes. It may hold ids and keys, but no pointers. A task that has exited keeps
     * it for its last few samples. [call] */
    void *(*get)(ph_host *host, ph_locals_id locals, uint32_t size);
    /* Has each local go to a function when it ends. Its additions count if the filters kept any sample, record or call
     * that got the local. Those that are left at the end come just before `finish`. [configure] */
    void (*set_end_handler)(ph_host *host, ph_locals_id locals,
                            ph_status (*function)(void *state, const ph_ended_local *local, ph_host *host));
} ph_locals_api;

#endif
