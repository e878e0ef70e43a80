/* Pairing the two signs of a switch between threads on one CPU. A trace of the kernel shows where the switch takes
 * place, and a record shows to which thread. Either may come first. */
#ifndef PERFHOST_ITRACE_PT_HANDOVER_H
#define PERFHOST_ITRACE_PT_HANDOVER_H

#include "itrace/pt/flow.h"

enum { NO_THREAD = -1 };

/* What a branch says about switches. */
enum landmark {
    LANDMARK_NONE,
    /* It leads out of the trace, where switches pass unseen. */
    LANDMARK_DARKNESS,
    /* It calls the function that writes a switch's record, so that record and the next switch are a pair. */
    LANDMARK_RECORDER,
    LANDMARK_SWITCH,
};

/* The kernel's functions. Both are 0 when switches go by their records alone. */
struct landmarks {
    uint64_t switcher;
    uint64_t recorder;
};

struct handover {
    /* The records seen less the switches seen: -1, 0 or 1. It is kept only while `counting`, which starts at the first
     * sign of a switch since the trace came into view. */
    int8_t balance;
    bool counting;
    bool in_view;
    /* The thread of a record that is ahead of its switch, or NO_THREAD. */
    int32_t heir;
};

struct landmarks landmarks_find(struct code *code, const struct setup *setup);
enum landmark landmark_at(const struct landmarks *landmarks, const struct step *step);

/* These two return the thread that has the CPU from now on, or NO_THREAD for no change. */
int32_t handover_pass(struct handover *handover, enum landmark landmark);
int32_t handover_settle(struct handover *handover);

/* Counts a record of a switch to `tid`. Returns whether the change is put off until the trace gets there. */
bool handover_announce(struct handover *handover, int32_t tid);
/* A record says which thread is running by now. */
void handover_confirm(struct handover *handover, bool is_news);

/* The trace has passed a switch, and nothing says yet whose code follows. */
static inline bool handover_is_owed(const struct handover *handover)
{
    return handover->balance < 0;
}

/* Whether a switch at this point would come without any warning. */
static inline bool handover_is_unprepared(const struct handover *handover)
{
    return handover->in_view && !handover->counting && handover->heir == NO_THREAD;
}

#endif
