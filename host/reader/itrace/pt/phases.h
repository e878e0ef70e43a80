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

/* The address in a packet, or 0 when it has none or cannot be expanded. */
static inline uint64_t flow_take_address(struct flow *flow, const struct pt_packet *packet)
{
    static const uint64_t KEPT_BITS[] = {[pt_ipc_update_16] = UINT64_MAX << 16,
                                         [pt_ipc_update_32] = UINT64_MAX << 32,
                                         [pt_ipc_update_48] = UINT64_MAX << 48,
                                         [pt_ipc_full] = 0};
    const struct pt_packet_ip *ip = &packet->payload.ip;
    if (ip->ipc == pt_ipc_suppressed || (KEPT_BITS[ip->ipc] && !flow->has_last_ip))
        return 0;
    flow->has_last_ip = true;
    flow->last_ip = ip->ipc == pt_ipc_sext_48 ? (uint64_t)((int64_t)(ip->ip << 16) >> 16)
                                              : (flow->last_ip & KEPT_BITS[ip->ipc]) | ip->ip;
    return flow->last_ip;
}

static inline void flow_unbind(struct flow *flow)
{
    flow->bound_kinds = 0;
    flow->fup_stands_alone = false;
}

/* Starts the walk that a TNT, TIP or TIP.PGD packet calls for. */
static inline void flow_follow_packet(struct flow *flow, const struct pt_packet *packet)
{
    flow->clock.after_cycles = false;
    flow_unbind(flow);
    if (packet->type == ppt_tip || packet->type == ppt_tip_pgd) {
        flow->goal = flow_take_address(flow, packet);
        flow->phase = packet->type == ppt_tip ? PHASE_TO_BRANCH : PHASE_TO_EXIT;
    } else if (packet->payload.tnt.bit_size) {
        flow->bit_count = packet->payload.tnt.bit_size;
        flow->bits = packet->payload.tnt.payload << (64 - flow->bit_count);
        flow->bits_begun = false;
        flow->phase = PHASE_BITS;
    }
}

static inline void flow_disable(struct flow *flow)
{
    flow->enabled = flow->alarm.armed = false;
}

static inline void flow_take_time(struct flow *flow)
{
    flow->time = flow->clock.now;
    flow->instructions_at_time = flow->instructions_at_tick;
}

#endif
