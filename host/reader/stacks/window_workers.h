/* The workers' side of the window: the jobs that they take, and the look-ups that follow from them. */
#ifndef PERFHOST_STACKS_WINDOW_WORKERS_H
#define PERFHOST_STACKS_WINDOW_WORKERS_H

#include "input/block.h"
#include "stacks/stacks_private.h"
#include "util/os/background.h"

enum { WINDOW_JOBS = 2048 };

/* Whoever moves a job from JOB_READY to JOB_RUNNING has it. In every other state it is the reader's thread's. */
enum job_state { JOB_IDLE, JOB_READY, JOB_RUNNING, JOB_DONE };

/* A sample ahead, which has a copy of its stack. */
struct window_job {
    atomic_uint state;
    ph_event_id event;
    const record_header *record;
    /* As they were when the job became ready. */
    struct space user;
    struct chain_context context;
    /* What JOB_DONE brings. The chain lies in `words`. */
    struct hashed_chain found;
    ARRAY(uint64_t) words;
};

struct window_workers;

struct window_workers *window_workers_new(struct stacks *stacks, struct background *background);
void window_workers_free(struct window_workers *workers);

/* Hands over jobs that are JOB_READY, and says how deep the look-ups for their frames are to go. */
void window_workers_add(struct window_workers *workers, struct window_job *const *jobs, size_t count,
                        enum lookup_depth depth);
/* Does a few of the waiting jobs on the reader's thread. */
void window_workers_help(struct window_workers *workers);
/* Drops what waits, and returns when no worker runs. They start again with the next jobs. */
void window_workers_stop(struct window_workers *workers);
/* For stopped workers: frees all that they have learnt. */
void window_workers_forget(struct window_workers *workers);

#endif
