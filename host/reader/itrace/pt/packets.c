/* What each packet of a trace means in each phase of decoding: see "Trace Packets and Data Types" in Intel's manual,
 * volume 3. Where a trace is faulty, the errors and the recovery are those that perf shows. */
#include "itrace/pt/phases.h"

enum { LONGEST_HEADER = 512 };

/* A step that is no branch. perf gives it the flags of the last instruction. */
static enum flow_result event_at(struct flow *flow, uint64_t address, uint32_t kinds)
{
    flow->step.kinds = kinds;
    flow->step.flags = address ? flow->instruction_flags : PH_BRANCH_TAKEN | PH_BRANCH_TRACE_BEGIN;
    flow->step.from = address;
    flow->step.to = 0;
    flow->step.instruction_size = 0;
    return FLOW_STEP;
}

static enum flow_result begin_at(struct flow *flow, uint64_t address)
{
    flow->ip = 0;
    flow->phase = PHASE_PACKETS;
    flow->overflowed = false;
    flow->step.instruction_size = 0;
    flow->step.flags = PH_BRANCH_TAKEN | PH_BRANCH_TRACE_BEGIN;
    return flow_branch_to(flow, address);
}

static enum flow_result overflow(struct flow *flow)
{
    flow_fail(flow, FAULT_OVERFLOW, PHASE_PACKETS);
    flow->ip = 0;
    flow->enabled = false;
    flow->overflowed = true;
    flow->transaction_flags = 0;
    flow->return_count = 0;
    flow->instructions_at_tick = flow->instructions;
    flow_unbind(flow);
    return FLOW_FAULT;
}

static enum flow_result unexpected(struct flow *flow, const struct pt_packet *packet)
{
    stream_put_back(&flow->stream, packet);
    return flow_fail(flow, FAULT_MISMATCH, PHASE_SEEK_IP);
}

static void enter_header(struct flow *flow)
{
    flow->header_after = flow->phase;
    flow->phase = PHASE_HEADER;
    flow->goal = flow->last_ip = 0;
    flow->has_last_ip = true;
    flow->return_count = 0;
}

/* The address at which the PSB that was just read was written, if tracing was on. */
static uint64_t header_address(struct flow *flow)
{
    struct pt_packet packet;
    flow->last_ip = 0;
    flow->has_last_ip = true;
    for (size_t distance = 0; distance < LONGEST_HEADER && stream_peek(&flow->stream, &distance, &packet);) {
        if (packet.type == ppt_fup)
            return flow_take_address(flow, &packet);
        if (packet.type == ppt_psbend || packet.type == ppt_ovf)
            break;
    }
    return 0;
}

static enum flow_result on_sync_point(struct flow *flow, const struct pt_packet *packet)
{
    flow->payloads.sync_offset = flow->stream.passed + flow->stream.at - packet->size;
    /* Some CPUs put an address in the header although tracing is off (erratum BDM70). */
    const bool walks = flow->phase == PHASE_PACKETS && flow->enabled && flow->ip && flow->setup->traces_branches;
    flow->goal = walks ? header_address(flow) : 0;
    if (flow->goal)
        flow->phase = PHASE_TO_SYNC;
    else
        enter_header(flow);
    return FLOW_BUSY;
}

static enum flow_result in_header(struct flow *flow, const struct pt_packet *packet)
{
    switch (packet->type) {
    case ppt_fup:
        flow->enabled = true;
        flow->goal = flow_take_address(flow, packet);
        if (flow->goal && (flow->header_after < PHASE_PACKETS || !flow->ip))
            flow->ip = flow->goal;
        return FLOW_BUSY;
    case ppt_psbend:
        flow->phase = PHASE_PACKETS;
        flow->mode = flow->next_mode;
        flow->in_guest = flow->next_in_guest;
        /* After an error, perf has the address as the step's target. */
        event_at(flow, flow->header_after == PHASE_SEEK_IP ? 0 : flow->goal, STEP_SYNC_POINT);
        flow->step.to = flow->header_after == PHASE_SEEK_IP ? flow->ip : 0;
        return FLOW_STEP;
    default:
        return unexpected(flow, packet);
    }
}

static enum flow_result seeking_ip(struct flow *flow, const struct pt_packet *packet)
{
    flow_unbind(flow);
    switch (packet->type) {
    case ppt_psb:
        return on_sync_point(flow, packet);
    case ppt_stop:
        flow_disable(flow);
        return FLOW_BUSY;
    case ppt_tip_pgd:
        flow_disable(flow);
        break;
    case ppt_tip_pge:
    case ppt_tip:
        flow->enabled = true;
        break;
    case ppt_fup:
        break;
    default:
        return FLOW_BUSY;
    }
    const uint64_t given = flow_take_address(flow, packet);
    const uint64_t address = given ? given : flow->ip;
    if (!address)
        return FLOW_BUSY;
    begin_at(flow, address);
    flow->step.flags |= packet->type == ppt_tip_pgd ? PH_BRANCH_TRACE_END : 0;
    return FLOW_STEP;
}

/* The step for the packets that a FUP gave the address of. */
static enum flow_result bound_events(struct flow *flow)
{
    const uint32_t kinds = flow->bound_kinds;
    flow_unbind(flow);
    if (!kinds)
        return FLOW_BUSY;
    event_at(flow, flow->ip, kinds);
    if (kinds & STEP_TRANSACTION) {
        flow->transaction_flags = flow->bound_transaction.intx ? PH_BRANCH_IN_TX : 0;
        flow->step.flags =
            flow->bound_transaction.abrt ? PH_BRANCH_TAKEN | PH_BRANCH_TX_ABORT : flow->transaction_flags;
    } else {
        flow->step.flags |= flow->transaction_flags;
    }
    return FLOW_STEP;
}

enum flow_result flow_arrive(struct flow *flow)
{
    switch (flow->phase) {
    case PHASE_TO_SYNC:
        enter_header(flow);
        return FLOW_BUSY;
    case PHASE_TO_EVENT:
        flow->phase = PHASE_PACKETS;
        return bound_events(flow);
    default:
        flow->phase = PHASE_INTERRUPTED;
        return FLOW_BUSY;
    }
}

static uint32_t interruption_flags(const struct flow *flow, uint64_t target)
{
    if (!target)
        return PH_BRANCH_ASYNC | PH_BRANCH_TRACE_END;
    return PH_BRANCH_ASYNC | PH_BRANCH_CALL |
           (flow->in_guest && !flow->next_in_guest ? PH_BRANCH_VM_EXIT : PH_BRANCH_INTERRUPT);
}

static enum flow_result interrupted(struct flow *flow, const struct pt_packet *packet)
{
    if (packet->type != ppt_tip && packet->type != ppt_tip_pgd && packet->type != ppt_tip_pge)
        return unexpected(flow, packet);
    const uint64_t target = flow_take_address(flow, packet);
    const bool aborts = (flow->bound_kinds & STEP_TRANSACTION) && flow->bound_transaction.abrt;
    bound_events(flow);
    flow->phase = PHASE_PACKETS;
    flow->step.instruction_size = 0;
    flow->step.flags = PH_BRANCH_TAKEN | (aborts ? PH_BRANCH_TX_ABORT : interruption_flags(flow, target));
    flow_branch_to(flow, target);
    if (packet->type == ppt_tip_pgd) {
        flow_disable(flow);
        flow->step.flags |= PH_BRANCH_TRACE_END;
    } else if (packet->type == ppt_tip_pge) {
        flow->enabled = true;
        flow->step.from = 0;
        flow->step.flags |= PH_BRANCH_TRACE_BEGIN;
    }
    return FLOW_STEP;
}

static enum flow_result deferred_target(struct flow *flow, const struct pt_packet *packet)
{
    const uint64_t target = packet->type == ppt_tip ? flow_take_address(flow, packet) : 0;
    if (!target)
        return unexpected(flow, packet);
    flow->phase = PHASE_BITS;
    return flow_branch_to(flow, target);
}

static enum flow_result on_fup(struct flow *flow, uint64_t address)
{
    if (!address) {
        flow_unbind(flow);
        return FLOW_BUSY;
    }
    if (flow->enabled && flow->setup->traces_branches) {
        flow->goal = address;
        flow->phase = flow->fup_stands_alone ? PHASE_TO_EVENT : PHASE_TO_INTERRUPTION;
        return FLOW_BUSY;
    }
    const bool resumes = flow->overflowed && !flow->bound_kinds && flow->setup->traces_branches;
    flow->ip = address;
    flow->overflowed = false;
    flow->enabled |= resumes;
    const enum flow_result result = bound_events(flow);
    return resumes ? begin_at(flow, address) : result;
}

/* An event whose address comes in a FUP if `has_ip`. */
static enum flow_result on_event(struct flow *flow, uint32_t kind, bool has_ip)
{
    if (!has_ip)
        return event_at(flow, flow->ip, kind);
    flow->bound_kinds |= kind | (kind & (STEP_PTWRITE | STEP_EXECUTION_STOP) ? STEP_EXACT_IP : 0);
    flow->fup_stands_alone = true;
    return FLOW_BUSY;
}

/* The payloads are put back into the form that they have in the packets. */
static enum flow_result on_power_packet(struct flow *flow, const struct pt_packet *packet)
{
    const struct pt_packet_pwre *entry = &packet->payload.pwre;
    const struct pt_packet_pwrx *exit = &packet->payload.pwrx;
    switch (packet->type) {
    case ppt_mwait:
        flow->payloads.mwait = packet->payload.mwait.hints | (uint64_t)packet->payload.mwait.ext << 32;
        return on_event(flow, STEP_MWAIT, true);
    case ppt_pwre:
        flow->payloads.power_entry = entry->hw << 7 | entry->sub_state << 8 | entry->state << 12;
        return on_event(flow, STEP_POWER_ENTRY, flow->bound_kinds & STEP_MWAIT);
    case ppt_pwrx:
        flow->payloads.power_exit =
            exit->deepest | exit->last << 4 | exit->interrupt << 8 | exit->store << 10 | exit->autonomous << 11;
        return on_event(flow, STEP_POWER_EXIT, false);
    default:
        return on_event(flow, STEP_EXECUTION_STOP, packet->payload.exstop.ip);
    }
}

static enum flow_result in_sync(struct flow *flow, const struct pt_packet *packet)
{
    switch (packet->type) {
    case ppt_tnt_8:
    case ppt_tnt_64:
    case ppt_tip:
    case ppt_tip_pgd:
        flow_follow_packet(flow, packet);
        return FLOW_BUSY;
    case ppt_tip_pge:
        flow_unbind(flow);
        flow->enabled = true;
        return flow_take_address(flow, packet) ? begin_at(flow, flow->last_ip) : FLOW_BUSY;
    case ppt_fup:
        return on_fup(flow, flow_take_address(flow, packet));
    case ppt_psb:
        return on_sync_point(flow, packet);
    case ppt_stop:
        flow_disable(flow);
        flow->transaction_flags = 0;
        flow->clock.has_crystal = false;
        return FLOW_BUSY;
    case ppt_ptw:
        flow->payloads.ptwrite = packet->payload.ptw.payload;
        return on_event(flow, STEP_PTWRITE, packet->payload.ptw.ip);
    case ppt_mwait:
    case ppt_pwre:
    case ppt_pwrx:
    case ppt_exstop:
        return on_power_packet(flow, packet);
    case ppt_unknown:
        return on_event(flow, 0, true);
    default:
        return FLOW_BUSY;
    }
}

static void on_mode(struct flow *flow, const struct pt_packet_mode *mode)
{
    const bool binds = flow->phase == PHASE_PACKETS && flow->enabled;
    if (mode->leaf == pt_mol_exec) {
        const enum pt_exec_mode next = pt_get_exec_mode(&mode->bits.exec);
        flow->next_mode = next == ptem_unknown ? ptem_64bit : next;
        flow->fup_stands_alone |= binds;
    } else if (binds) {
        flow->bound_kinds |= STEP_TRANSACTION;
        flow->bound_transaction = mode->bits.tsx;
        flow->fup_stands_alone = !mode->bits.tsx.abrt;
    } else {
        flow->transaction_flags = mode->bits.tsx.intx ? PH_BRANCH_IN_TX : 0;
    }
}

static enum flow_result on_timing_packet(struct flow *flow, const struct pt_packet *packet)
{
    if (clock_apply(&flow->clock, flow->setup, packet, &flow->stream))
        flow->instructions_at_tick = flow->instructions;
    if (packet->type == ppt_cbr && flow->phase == PHASE_PACKETS && flow->clock.ratio != flow->told_ratio)
        return event_at(flow, flow->ip, 0);
    return FLOW_BUSY;
}

static enum flow_result on_packet(struct flow *flow, const struct pt_packet *packet)
{
    if (is_timing_packet(packet))
        return on_timing_packet(flow, packet);
    flow->clock.after_cycles = false;
    if (packet->type == ppt_ovf)
        return overflow(flow);
    if (packet->type == ppt_mode)
        on_mode(flow, &packet->payload.mode);
    if (packet->type == ppt_pip)
        flow->next_in_guest = packet->payload.pip.nr;
    if (packet->type == ppt_mode || packet->type == ppt_pip || packet->type == ppt_vmcs || packet->type == ppt_mnt)
        return FLOW_BUSY;

    switch (flow->phase) {
    case PHASE_PACKETS:
        return in_sync(flow, packet);
    case PHASE_HEADER:
        return in_header(flow, packet);
    case PHASE_INTERRUPTED:
        return interrupted(flow, packet);
    case PHASE_DEFERRED_TARGET:
        return deferred_target(flow, packet);
    default:
        return seeking_ip(flow, packet);
    }
}

static void restart(struct flow *flow)
{
    flow_disable(flow);
    flow_unbind(flow);
    flow->phase = PHASE_SEEK_SYNC;
    flow->ip = 0;
    flow->overflowed = false;
    flow->restarts++;
    clock_restart(&flow->clock, &flow->stream);
}

enum flow_result flow_read_packet(struct flow *flow)
{
    struct pt_packet packet;
    enum stream_result result = flow->phase == PHASE_SEEK_SYNC ? stream_seek_sync_point(&flow->stream) : STREAM_READY;
    if (result == STREAM_READY)
        result = stream_next(&flow->stream, &packet);
    if (LIKELY(result == STREAM_READY))
        return on_packet(flow, &packet);

    if (result == STREAM_STARVED)
        return FLOW_STARVED;
    if (result == STREAM_BAD_PACKET) {
        flow->transaction_flags = 0;
        flow->clock.has_crystal = false;
        return flow_fail(flow, FAULT_BAD_PACKET, flow->phase > PHASE_PACKETS ? PHASE_SEEK_IP : flow->phase);
    }
    if (result == STREAM_GAP)
        flow_fail(flow, FAULT_LOST, PHASE_SEEK_SYNC);
    restart(flow);
    return result == STREAM_GAP ? FLOW_FAULT : FLOW_BUSY;
}
