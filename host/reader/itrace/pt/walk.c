/* Following the code from one packet to the next, and choosing the instructions to sample. */
#include "itrace/pt/phases.h"

enum { MOST_DIRECT_BRANCHES = 100000, ESTIMATED_CYCLES_PER_INSTRUCTION = 2 };

enum stop {
    /* `ip` is at an instruction that is a branch, is to be sampled, or both. */
    STOP_AT_INSTRUCTION,
    STOP_AT_GOAL,
    STOP_WITHOUT_CODE,
};

void flow_init(struct flow *flow, const struct setup *setup, struct code *code, struct piece_store *store)
{
    *flow = (struct flow){.setup = setup,
                          .code = code,
                          .mode = ptem_64bit,
                          .next_mode = ptem_64bit,
                          .alarm = alarm_every(setup->period_ticks),
                          .stream = {.snapshots = setup->snapshots, .store = store}};
}

uint64_t flow_estimated_time(const struct flow *flow)
{
    const uint64_t cycles = (flow->instructions - flow->instructions_at_time) * ESTIMATED_CYCLES_PER_INSTRUCTION;
    const uint32_t nominal = flow->setup->nominal_ratio;
    return flow->time + (nominal && flow->clock.ratio ? cycles * nominal / flow->clock.ratio : cycles);
}

/* Between timing packets, perf counts a tick for each instruction. */
static uint64_t sampling_time(const struct flow *flow)
{
    return flow->clock.now + flow->instructions - flow->instructions_at_tick;
}

/* The count of instructions at which the next sample is due. */
static inline uint64_t next_sample(struct flow *flow)
{
    const struct setup *setup = flow->setup;
    const uint64_t soonest = flow->instructions + 1;
    if (!setup->options.instructions)
        return UINT64_MAX;
    return setup->period_ticks ? soonest + alarm_grace(&flow->alarm, sampling_time(flow))
                               : MAX(soonest, flow->instructions_at_sample + setup->period_instructions);
}

static enum stop stop_at(struct flow *flow, const uint8_t *bytes, struct instruction found, uint64_t due,
                         struct instruction *instruction)
{
    *instruction = found;
    flow->instruction_flags = found.flags;
    flow->step.flags = found.flags | flow->transaction_flags;
    flow->step.instruction = bytes;
    flow->step.instruction_size = found.size;
    if (flow->instructions == due) {
        flow->step.kinds |= STEP_INSTRUCTION;
        flow->instructions_at_sample = due;
        alarm_advance(&flow->alarm, sampling_time(flow));
    }
    return STOP_AT_INSTRUCTION;
}

/* An instruction at a time, for a block that may hold the goal or the sample. False if it held neither. */
static bool step_through(struct flow *flow, const struct block *block, uint64_t goal, uint64_t due,
                         struct instruction *instruction, enum stop *stop)
{
    const uint8_t *bytes = block->bytes;
    for (unsigned at = 0; at < block->count; at++) {
        const uint8_t size = block->bytes[block->size + at];
        const bool branches = at + 1 == block->count && block->last.transfer != TRANSFER_NONE;
        if (++flow->instructions == due || branches) {
            *stop = stop_at(flow, bytes, branches ? block->last : (struct instruction){.size = size}, due, instruction);
            return true;
        }
        bytes += size;
        flow->ip += size;
        if (goal && flow->ip == goal) {
            *stop = STOP_AT_GOAL;
            return true;
        }
    }
    return false;
}

static inline enum stop advance(struct flow *flow, uint64_t goal, struct instruction *instruction,
                                enum code_fault *fault)
{
    const uint64_t due = next_sample(flow);
    const uint64_t instructions_before = flow->instructions;
    enum stop stop = STOP_AT_GOAL;
    if (goal && flow->ip == goal)
        return stop;
    for (const struct block *block; !flow->in_guest && (block = code_block(flow->code, flow->ip, flow->mode, fault));) {
        if (UNLIKELY(goal - flow->ip <= block->size || flow->instructions + block->count >= due)) {
            if (step_through(flow, block, goal, due, instruction, &stop))
                return stop;
            continue;
        }
        flow->instructions += block->count;
        flow->ip += block->size;
        if (LIKELY(block->last.transfer != TRANSFER_NONE)) {
            flow->ip -= block->last.size;
            return stop_at(flow, block->bytes + block->size - block->last.size, block->last, due, instruction);
        }
    }
    /* Code that runs into nothing was the wrong code. */
    flow->instructions = instructions_before;
    return STOP_WITHOUT_CODE;
}

static enum flow_result lose_track(struct flow *flow, enum code_fault fault)
{
    flow_fail(flow, FAULT_NO_CODE, PHASE_SEEK_IP);
    flow->ip = flow->last_ip = 0;
    flow->has_last_ip = false;
    flow->direct_branches = 0;
    return fault == CODE_KNOWN_MISSING ? FLOW_BUSY : FLOW_FAULT;
}

static enum flow_result mismatch(struct flow *flow)
{
    return flow_fail(flow, FAULT_MISMATCH, PHASE_SEEK_IP);
}

static void push_return(struct flow *flow, uint64_t address)
{
    flow->returns[++flow->return_top % RETURN_STACK_SIZE] = address;
    flow->return_count += flow->return_count < RETURN_STACK_SIZE;
}

static uint64_t pop_return(struct flow *flow)
{
    if (!flow->return_count)
        return 0;
    flow->return_count--;
    return flow->returns[flow->return_top-- % RETURN_STACK_SIZE];
}

static uint64_t target_of(const struct flow *flow, struct instruction instruction)
{
    return flow->ip + instruction.size + (uint64_t)(int64_t)instruction.displacement;
}

static enum flow_result jump(struct flow *flow, uint64_t target)
{
    flow->step.kinds |= STEP_BRANCH;
    flow->step.from = flow->ip;
    flow->ip = flow->step.to = target;
    return FLOW_STEP;
}

static enum flow_result step_over(struct flow *flow, struct instruction instruction)
{
    flow->step.from = flow->ip;
    flow->step.to = 0;
    flow->ip += instruction.size;
    return flow->step.kinds ? FLOW_STEP : FLOW_BUSY;
}

/* Whether a branch to `target` is the one with which the trace ends, by leaving the ranges of an address filter.
 * The packet need not have the target (erratum SKL014). */
static bool leaves_filter(const struct flow *flow, uint64_t target)
{
    if (flow->phase != PHASE_TO_EXIT || !flow->setup->filters.count)
        return false;
    if (target >= KERNEL_START)
        return setup_filters_out(flow->setup, NULL, target);
    const struct mapping *mapping = code_mapping(flow->code, target);
    return mapping && setup_filters_out(flow->setup, mapping->module->file, target + mapping->bias);
}

static void end_trace(struct flow *flow)
{
    flow_disable(flow);
    flow->phase = PHASE_PACKETS;
    flow->step.flags |= PH_BRANCH_TRACE_END;
}

/* With the wrong code, direct branches can go round for ever. Brent's method finds the loop. */
static bool goes_round(const struct flow *flow, uint64_t target)
{
    return flow->direct_branches > 1 && (target == flow->loop_mark || flow->direct_branches > MOST_DIRECT_BRANCHES);
}

static void count_direct_branch(struct flow *flow, uint64_t target)
{
    const uint32_t count = flow->direct_branches++;
    flow->loop_mark = count & (count - 1) ? flow->loop_mark : target;
}

/* A call to the next instruction only fetches its address, and the CPU does not remember it. */
static bool is_remembered_call(struct instruction instruction)
{
    return instruction.flags == (PH_BRANCH_TAKEN | PH_BRANCH_CALL) &&
           (instruction.transfer == TRANSFER_INDIRECT || instruction.displacement);
}

static bool is_return(struct instruction instruction)
{
    return instruction.flags == (PH_BRANCH_TAKEN | PH_BRANCH_RETURN);
}

static enum flow_result direct_branch(struct flow *flow, struct instruction instruction)
{
    jump(flow, target_of(flow, instruction));
    if (UNLIKELY(goes_round(flow, flow->ip))) {
        flow->direct_branches = 0;
        return flow_fail(flow, FAULT_ENDLESS_LOOP, PHASE_SEEK_IP);
    }
    count_direct_branch(flow, flow->ip);
    if (UNLIKELY(leaves_filter(flow, flow->ip))) {
        flow->direct_branches = 0;
        end_trace(flow);
    }
    return FLOW_STEP;
}

static bool take_bit(struct flow *flow)
{
    const bool taken = flow->bits >> 63;
    flow->bits <<= 1;
    flow->bits_begun = true;
    flow->phase = --flow->bit_count ? PHASE_BITS : PHASE_PACKETS;
    return taken;
}

/* `return_address` is that of the matching call, if the instruction is a return. */
static enum flow_result branch_by_bit(struct flow *flow, struct instruction instruction, uint64_t return_address)
{
    if (instruction.transfer == TRANSFER_CONDITIONAL) {
        flow_take_time(flow);
        return take_bit(flow) ? jump(flow, target_of(flow, instruction)) : step_over(flow, instruction);
    }
    if (!is_return(instruction)) {
        flow->phase = PHASE_DEFERRED_TARGET;
        return FLOW_BUSY;
    }
    if (!flow->setup->compresses_returns || !return_address || !take_bit(flow))
        return mismatch(flow);
    return jump(flow, return_address);
}

static enum flow_result branch_by_packet(struct flow *flow, struct instruction instruction)
{
    if (instruction.transfer == TRANSFER_CONDITIONAL) {
        if (!leaves_filter(flow, target_of(flow, instruction)))
            return mismatch(flow);
        end_trace(flow);
        return jump(flow, target_of(flow, instruction));
    }
    if (flow->phase == PHASE_TO_EXIT)
        end_trace(flow);
    flow->phase = PHASE_PACKETS;
    return flow_branch_to(flow, flow->goal);
}

static enum flow_result arrive(struct flow *flow)
{
    flow->direct_branches = 0;
    flow->instruction_flags = 0;
    flow->step.instruction_size = 0;
    return flow_arrive(flow);
}

static inline enum flow_result walk(struct flow *flow)
{
    const bool has_goal = flow->phase >= PHASE_TO_INTERRUPTION;
    struct instruction instruction;
    enum code_fault fault = CODE_UNREADABLE;
    const enum stop stop = advance(flow, has_goal ? flow->goal : 0, &instruction, &fault);
    if (UNLIKELY(stop != STOP_AT_INSTRUCTION))
        return stop == STOP_AT_GOAL ? arrive(flow) : lose_track(flow, fault);
    if (instruction.transfer == TRANSFER_NONE)
        return step_over(flow, instruction);

    if (is_remembered_call(instruction))
        push_return(flow, flow->ip + instruction.size);
    if (instruction.transfer == TRANSFER_DIRECT)
        return direct_branch(flow, instruction);

    flow->direct_branches = 0;
    const uint64_t return_address = is_return(instruction) ? pop_return(flow) : 0;
    if (flow->phase == PHASE_BITS)
        return branch_by_bit(flow, instruction, return_address);
    return has_goal ? mismatch(flow) : branch_by_packet(flow, instruction);
}

enum flow_result flow_next(struct flow *flow)
{
    enum flow_result result;
    /* The step of a branch whose target is still to come has been begun. */
    if (flow->phase != PHASE_DEFERRED_TARGET)
        flow->step.kinds = 0;
    do
        result = flow->phase >= PHASE_BITS ? walk(flow) : flow_read_packet(flow);
    while (result == FLOW_BUSY);

    if (result == FLOW_FAULT ||
        (result == FLOW_STEP && (flow->phase <= PHASE_PACKETS || (flow->phase == PHASE_BITS && flow->bits_begun))))
        flow_take_time(flow);
    if (result == FLOW_STEP)
        flow->told_ratio = flow->clock.ratio;
    if (UNLIKELY(flow->step.kinds & STEP_SYNC_POINT) && flow->clock.last_tsc)
        flow->time = flow->clock.last_tsc;
    return result;
}

/* Takes a branch that is not conditional, unless it needs care: then it returns 0. */
static inline uint64_t take_plain_branch(struct flow *flow, struct instruction branch, uint64_t end, uint64_t avoid)
{
    uint64_t target = end + (uint64_t)(int64_t)branch.displacement;
    if (branch.transfer == TRANSFER_DIRECT) {
        if (!target || target == avoid || goes_round(flow, target) || (target ^ end) >= KERNEL_START)
            return 0;
        count_direct_branch(flow, target);
    } else {
        const bool by_bit = flow->phase == PHASE_BITS;
        const bool compressed =
            is_return(branch) && flow->setup->compresses_returns && flow->return_count && flow->bits >> 63;
        target = !by_bit ? flow->goal : compressed ? flow->returns[flow->return_top % RETURN_STACK_SIZE] : 0;
        if (!target || target == avoid || (target ^ end) >= KERNEL_START)
            return 0;
        if (by_bit)
            take_bit(flow);
        else
            flow->phase = PHASE_PACKETS;
        if (is_return(branch))
            pop_return(flow);
        flow->direct_branches = 0;
    }
    if (is_remembered_call(branch))
        push_return(flow, end);
    return target;
}

static bool can_burst(const struct flow *flow)
{
    return (flow->phase == PHASE_PACKETS || flow->phase == PHASE_BITS || flow->phase == PHASE_TO_BRANCH) &&
           flow->time == flow->clock.now && flow->instructions_at_time == flow->instructions_at_tick &&
           flow->mode == flow->next_mode && !flow->in_guest && !flow->next_in_guest &&
           (!flow->setup->period_ticks || flow->alarm.armed);
}

size_t flow_burst(struct flow *flow, uint64_t avoid, struct step *steps, size_t capacity)
{
    const uint64_t due = next_sample(flow);
    if (flow->instructions + 1 >= due || !can_burst(flow))
        return 0;
    uint64_t ip = flow->ip;
    uint64_t instructions = flow->instructions;
    size_t count = 0;
    while (count < capacity) {
        if (flow->phase == PHASE_PACKETS) {
            struct pt_packet packet;
            if (!stream_next_branch(&flow->stream, &packet))
                break;
            flow_follow_packet(flow, &packet);
        }
        const struct block *block = code_placed_block(flow->code, ip, flow->mode);
        if (UNLIKELY(!block || block->last.transfer == TRANSFER_NONE || instructions + block->count >= due))
            break;
        const struct instruction branch = block->last;
        const uint64_t end = ip + block->size;
        uint64_t target = end + (uint64_t)(int64_t)branch.displacement;
        bool taken = true;
        if (branch.transfer == TRANSFER_CONDITIONAL) {
            if (UNLIKELY(flow->phase != PHASE_BITS || (target ^ end) >= KERNEL_START))
                break;
            taken = take_bit(flow);
            flow->direct_branches = 0;
        } else if (!(target = take_plain_branch(flow, branch, end, avoid))) {
            break;
        }
        /* Without a branch on `taken`, which no CPU could predict. */
        steps[count] = (struct step){.kinds = STEP_BRANCH,
                                     .flags = branch.flags | flow->transaction_flags,
                                     .from = end - branch.size,
                                     .to = target,
                                     .instruction = block->bytes + block->size - branch.size,
                                     .instruction_size = branch.size};
        count += taken;
        ip = end + ((target - end) & -(uint64_t)taken);
        instructions += block->count;
        flow->instruction_flags = branch.flags;
    }
    flow->ip = ip;
    flow->instructions = instructions;
    return count;
}
