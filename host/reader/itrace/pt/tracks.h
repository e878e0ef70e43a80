/* All the buffers of a trace: whose code each is running, and their steps merged in order of time. */
#ifndef PERFHOST_ITRACE_PT_TRACKS_H
#define PERFHOST_ITRACE_PT_TRACKS_H

#include "itrace/pt/handover.h"
#include "itrace/pt/synthesis.h"
#include "itrace/pt/turns.h"

enum { MOST_BUFFERS = 1 << 16, BURST = 64 };

/* One buffer. */
struct track {
    struct flow flow;
    struct told told;
    /* Each is -1 when the buffer is not bound to one. */
    int32_t cpu;
    int32_t tid;
    /* The time of its last step, in ticks. */
    uint64_t time;
    bool started;
    /* The flow's step has not been delivered. */
    bool has_step;
    bool queued;

    /* The kernel's code could not be followed, so switches go by their records alone. */
    bool lost_switches;
    struct handover handover;
    struct history idle_history;
};

struct cpu {
    int32_t tid;
    struct track *track;
};

struct tracks {
    const struct setup *setup;
    struct machine *machine;
    struct code code;
    struct synthesis synthesis;

    /* By buffer; NULL for one without data. */
    ARRAY(struct track *) all;
    /* The buffer that is bound to a thread, and to no CPU. */
    struct number_map buffer_by_tid;
    /* Whether a track that is not queued may have got data. */
    bool has_news;
    struct piece_store store;
    turn_heap turns;

    /* The work that has been asked for: a merge up to and including a time, or else whole tracks. */
    bool merges;
    bool records_ended;
    uint64_t end_of_merge;
    ARRAY(struct track *) to_drain;
    size_t drained;
    /* The track whose turn it is, or NULL; the last time that it may play; and what it gave last. */
    struct track *playing;
    uint64_t end_of_turn;
    enum { PLAYED_OTHER, PLAYED_STEP, PLAYED_FULL_BURST } played;
    struct step burst[BURST];

    ARRAY(struct cpu) cpus;
    struct number_map cpu_by_number;

    /* Sought when the first track runs: by then the kernel is mapped. */
    bool has_landmarks;
    struct landmarks landmarks;
};

void tracks_free(struct tracks *tracks);

/* `piece` has the bytes of `record`, which is not empty and whose `buffer` is below MOST_BUFFERS. */
struct track *tracks_add(struct tracks *tracks, const ph_aux_record *record, struct piece *piece);

/* These ask for steps, which tracks_advance then finds. First, those before a time in ticks; 0 asks for none. */
void tracks_run_until(struct tracks *tracks, uint64_t time);
/* All that one buffer has, whatever its time. */
void tracks_drain(struct tracks *tracks, struct track *track);
void tracks_drain_thread(struct tracks *tracks, int32_t tid);
void tracks_finish(struct tracks *tracks);
/* Gives the synthesis, which must have run out, more. False when all that was asked for has been given. */
bool tracks_advance(struct tracks *tracks);

/* Records say that tracing starts in a thread, that a CPU has switched to one, or that it is about to. */
void tracks_start_thread(struct tracks *tracks, int32_t cpu, int32_t tid);
void tracks_set_thread(struct tracks *tracks, int32_t cpu, int32_t tid);
void tracks_switch(struct tracks *tracks, int32_t cpu, int32_t tid, uint64_t time);

#endif
