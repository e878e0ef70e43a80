/* What the two halves of the decoder share: packets.c reads the trace, and walk.c follows it through the code. */
#ifndef PERFHOST_ITRACE_PT_PHASES_H
#define PERFHOST_ITRACE_PT_PHASES_H

#include "itrace/pt/flow.h"

/* For the phases before PHASE_BITS. */
enum flow_result flow_read_packet(struct flow *flow);
/* The walk has come to the address of a FUP packet. */
enum flow_result flow_arrive(struct flow *flow);

static inline enum flow_result flow_fail(struct flow *flow, enum fault fault, enum phase next)
{
    flow->step.fault = fault;
    flow->step.from = flow->ip;
    flow->step.kinds = 0;
    flow->phase = next;
    return FLOW_FAULT;
}

/* A branch to an address that a packet gave, or to 0 if it gave none. */
static inline enum flow_result flow_branch_to(struct flow *flow, uint64_t target)
{
    flow->step.kinds |= STEP_BRANCH;
    flow->step.from = flow->ip;
    flow->step.to = target;
    flow->ip = target ? target : flow->ip;
    flow->mode = flow->next_mode;
    flow->in_guest = flow->next_in_guest;
    return FLOW_STEP;
}

static inline void flow_disable(struct flow *flow)
{
    flow->enabled = flow->period_unbroken = false;
}

static inline void flow_take_time(struct flow *flow)
{
    flow->time = flow->clock.now;
    flow->instructions_at_time = flow->instructions_at_tick;
}

#endif
