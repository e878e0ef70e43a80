/* What a thread has done lately: the calls that it is in, and its last branches. */
#ifndef PERFHOST_ITRACE_PT_HISTORY_H
#define PERFHOST_ITRACE_PT_HISTORY_H

#include "itrace/pt/flow.h"

struct open_call {
    uint64_t return_address;
    /* The trace ended with the call, so its return is not seen. */
    bool left_trace;
};

/* Zero is the empty history. */
struct history {
    /* The unbroken stretch of trace that it comes from: a buffer, and how often that had restarted. */
    const struct flow *flow;
    uint32_t restarts;
    ARRAY(struct open_call) calls;
    /* Newest last. */
    ARRAY(ph_branch) branches;
};

/* Leaves it empty and usable. */
void history_clear(struct history *history);

/* Adds a branch of the flow. */
void history_add(struct history *history, const struct flow *flow, const struct step *step);

/* A call chain in the kernel's form, of at most `capacity` entries, which is 2 or more. Returns their number. */
uint32_t history_chain(const struct history *history, uint64_t ip, uint64_t *chain, uint32_t capacity);
/* Newest first. Returns their number. */
uint32_t history_branches(const struct history *history, ph_branch *branches, uint32_t capacity);

#endif
