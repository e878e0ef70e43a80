/* Making samples and errors from the steps of a trace. */
#include "itrace/pt/synthesis.h"

enum { NANOSECONDS_PER_SECOND = 1000000000, HERTZ_PER_KILOHERTZ = 1000 };

void synthesis_free(struct synthesis *synthesis)
{
    for (size_t at = 0; at < synthesis->histories.count; at++)
        history_clear(&synthesis->histories.items[at]);
    free(synthesis->histories.items);
}

void synthesis_enter(struct synthesis *synthesis, const struct thread *thread, int32_t cpu,
                     struct history *idle_history)
{
    const struct itrace_options *options = &synthesis->setup->options;
    ph_sample *sample = &synthesis->sample;
    sample->thread = thread->view.id;
    sample->comm = thread->view.comm;
    sample->pid = thread->view.pid;
    sample->tid = thread->view.tid;
    sample->cpu = cpu;
    if (options->chain_depth || options->branch_depth)
        synthesis->history = sample->tid ? ARRAY_REACH(&synthesis->histories, thread->view.id) : idle_history;
}

void synthesis_forget_thread(struct synthesis *synthesis, const struct thread *thread)
{
    if (thread && thread->view.id < synthesis->histories.count)
        history_clear(&synthesis->histories.items[thread->view.id]);
}

void synthesis_retire_thread(struct synthesis *synthesis, const struct thread *thread)
{
    const struct thread **oldest = &synthesis->exited[synthesis->exit_count++ % RECENT_EXITS];
    synthesis_forget_thread(synthesis, *oldest);
    *oldest = thread;
}

/* A branch gets a call chain too, although its event does not say so: perf has none there. */
static void add_history(struct synthesis *synthesis, bool is_branch)
{
    const struct itrace_options *options = &synthesis->setup->options;
    ph_sample *sample = &synthesis->sample;
    if (options->chain_depth) {
        const uint64_t leaf = is_branch && !sample->ip ? sample->addr : sample->ip;
        sample->fields |= PH_FIELD_CALLCHAIN;
        sample->callchain = synthesis->chain;
        sample->callchain_count = history_chain(synthesis->history, leaf, synthesis->chain, options->chain_depth + 1);
    }
    const bool has_branches = sample->fields & PH_FIELD_BRANCH_STACK;
    sample->branches = has_branches ? synthesis->branches : NULL;
    sample->branch_count =
        has_branches ? history_branches(synthesis->history, synthesis->branches, options->branch_depth) : 0;
    sample->branch_hardware_index = has_branches ? UINT64_MAX : 0;
}

static inline void set_event(ph_sample *sample, const struct event *event, uint64_t period)
{
    sample->event = event->view.id;
    sample->fields = event->view.fields;
    sample->id = sample->stream_id = event->view.kernel_ids[0];
    sample->period = period;
}

/* Whether a sample of this kind is wanted, and is not one of the first that are skipped. */
static bool admit(struct synthesis *synthesis, enum product product)
{
    if (!synthesis->events[product])
        return false;
    if (LIKELY(!synthesis->left_to_skip) || product == PRODUCT_RATIO)
        return true;
    synthesis->left_to_skip--;
    return false;
}

/* NULL for a sample that is not admitted. */
static inline struct pending *emit(struct synthesis *synthesis, enum product product, uint64_t period)
{
    if (!admit(synthesis, product))
        return NULL;
    struct pending *pending = &synthesis->pending[synthesis->pending_count++];
    *pending = (struct pending){product, period, .branch_flags = synthesis->sample.branch_flags};
    return pending;
}

/* The payloads have perf's layouts: a word of 32 bits, and mostly one of 64. */
static void emit_with_payload(struct synthesis *synthesis, enum product product, uint32_t head, uint64_t rest)
{
    const uint32_t payload[] = {head, (uint32_t)rest, (uint32_t)(rest >> 32)};
    struct pending *pending = emit(synthesis, product, 1);
    if (!pending)
        return;
    memcpy(pending->payload, payload, sizeof payload);
    pending->payload_size = product == PRODUCT_EXECUTION_STOP ? sizeof head : sizeof payload;
}

static void tell_ratio(struct synthesis *synthesis, uint8_t ratio, struct told *told)
{
    /* When samples are skipped, perf lets the last few have their frequency. */
    enum { UNSKIPPED = 4 };
    const struct setup *setup = synthesis->setup;
    if ((told->has_ratio && told->ratio == ratio) || synthesis->left_to_skip > UNSKIPPED)
        return;
    told->has_ratio = true;
    told->ratio = ratio;
    const uint64_t tsc_hertz = ticks_of_duration(setup, NANOSECONDS_PER_SECOND);
    const uint64_t bus_kilohertz = setup->nominal_ratio ? tsc_hertz / setup->nominal_ratio / HERTZ_PER_KILOHERTZ : 0;
    emit_with_payload(synthesis, PRODUCT_RATIO, ratio | setup->nominal_ratio << 16, (uint32_t)(ratio * bus_kilohertz));
}

/* As in perf, a sample of this kind has branch flags only if it has an address. */
static void emit_power_samples(struct synthesis *synthesis, const struct flow *flow, struct told *told)
{
    const uint32_t kinds = flow->step.kinds;
    const struct payloads *payloads = &flow->payloads;
    synthesis->sample.branch_flags = flow->step.from ? flow->step.flags : 0;
    if (kinds & STEP_SYNC_POINT)
        emit_with_payload(synthesis, PRODUCT_SYNC_POINT, 0, payloads->sync_offset);
    tell_ratio(synthesis, flow->clock.ratio, told);
    if (kinds & STEP_MWAIT)
        emit_with_payload(synthesis, PRODUCT_MWAIT, 0, payloads->mwait);
    if (kinds & STEP_POWER_ENTRY)
        emit_with_payload(synthesis, PRODUCT_POWER_ENTRY, 0, payloads->power_entry);
    if (kinds & STEP_EXECUTION_STOP)
        emit_with_payload(synthesis, PRODUCT_EXECUTION_STOP, (kinds & STEP_EXACT_IP) != 0, 0);
    if (kinds & STEP_POWER_EXIT)
        emit_with_payload(synthesis, PRODUCT_POWER_EXIT, 0, payloads->power_exit);
    synthesis->sample.branch_flags = flow->step.flags;
}

static void emit_other_samples(struct synthesis *synthesis, const struct flow *flow, struct told *told)
{
    const uint32_t kinds = flow->step.kinds;
    if (kinds & STEP_INSTRUCTION) {
        const bool skipped = synthesis->left_to_skip;
        emit(synthesis, PRODUCT_INSTRUCTION, flow->instructions - told->instructions);
        /* As in perf, the first sample stands for those that were skipped too. */
        told->instructions = skipped ? told->instructions : flow->instructions;
    }
    if (kinds & STEP_TRANSACTION)
        emit(synthesis, PRODUCT_TRANSACTION, 1);
    if (kinds & STEP_PTWRITE)
        emit_with_payload(synthesis, PRODUCT_PTWRITE, (kinds & STEP_EXACT_IP) != 0, flow->payloads.ptwrite);
}

void synthesis_step(struct synthesis *synthesis, const struct flow *flow, struct told *told, uint64_t time)
{
    const struct step *step = &flow->step;
    synthesis->pending_count = synthesis->pending_given = 0;
    synthesis->sample.time = time;
    describe(&synthesis->sample, step);
    if (UNLIKELY(synthesis->setup->options.power))
        emit_power_samples(synthesis, flow, told);
    if (UNLIKELY(step->kinds != STEP_BRANCH))
        emit_other_samples(synthesis, flow, told);
    synthesis->flow = flow;
    synthesis->branch = synthesis->plain_end = step;
    synthesis->branches_end = step + ((step->kinds & STEP_BRANCH) != 0);
}

static void drop_payload(ph_sample *sample)
{
    sample->raw = NULL;
    sample->raw_size = 0;
}

void synthesis_burst(struct synthesis *synthesis, const struct step *steps, size_t count)
{
    const struct itrace_options *options = &synthesis->setup->options;
    synthesis->branch = synthesis->plain_end = steps;
    synthesis->branches_end = steps + count;
    if (synthesis->history || synthesis->left_to_skip || options->branch_filter || !options->branches)
        return;
    set_event(&synthesis->sample, synthesis->events[PRODUCT_BRANCH], 1);
    drop_payload(&synthesis->sample);
    synthesis->plain_end = synthesis->branches_end;
}

static inline const ph_sample *complete(struct synthesis *synthesis, enum product product, uint64_t period)
{
    set_event(&synthesis->sample, synthesis->events[product], period);
    if (synthesis->history)
        add_history(synthesis, product == PRODUCT_BRANCH);
    return &synthesis->sample;
}

static const ph_sample *next_pending(struct synthesis *synthesis)
{
    const struct pending *pending = &synthesis->pending[synthesis->pending_given++];
    synthesis->sample.raw = pending->payload_size ? (const uint8_t *)pending->payload : NULL;
    synthesis->sample.raw_size = pending->payload_size;
    synthesis->sample.branch_flags = pending->branch_flags;
    return complete(synthesis, pending->product, pending->period);
}

/* NULL if the branch gives no sample. A sample has its own copy of the history. */
static const ph_sample *next_branch(struct synthesis *synthesis)
{
    const struct step *step = synthesis->branch++;
    const uint32_t filter = synthesis->setup->options.branch_filter;
    describe(&synthesis->sample, step);
    /* A branch's stack is the one at its source. Where the trace begins, it is the one at its target. */
    if (synthesis->history && !step->from)
        history_add(synthesis->history, synthesis->flow, step);
    const bool is_wanted = (!filter || (step->flags & filter)) && admit(synthesis, PRODUCT_BRANCH);
    const ph_sample *sample = is_wanted ? complete(synthesis, PRODUCT_BRANCH, 1) : NULL;
    if (synthesis->history && step->from)
        history_add(synthesis->history, synthesis->flow, step);
    return sample;
}

const ph_sample *synthesis_next(struct synthesis *synthesis, const ph_decode_error **fault)
{
    if (UNLIKELY(synthesis->has_fault)) {
        synthesis->has_fault = false;
        *fault = &synthesis->fault;
        return &synthesis->fault_origin;
    }
    if (synthesis->pending_given < synthesis->pending_count)
        return next_pending(synthesis);
    drop_payload(&synthesis->sample);
    const ph_sample *sample = NULL;
    while (!sample && synthesis->branch < synthesis->branches_end)
        sample = next_branch(synthesis);
    return sample;
}

void synthesis_fault(struct synthesis *synthesis, enum fault fault, uint64_t ip, uint64_t time)
{
    /* These are part of the text of `perf script`. */
    static const char *const MESSAGES[FAULT_LIMIT] = {
        [FAULT_BAD_PACKET] = "Bad packet",
        [FAULT_NO_CODE] = "Failed to get instruction",
        [FAULT_MISMATCH] = "Trace doesn't match instruction",
        [FAULT_OVERFLOW] = "Overflow packet",
        [FAULT_LOST] = "Lost trace data",
        [FAULT_ENDLESS_LOOP] = "Never-ending loop (refer perf config intel-pt.max-loops)",
    };
    const struct itrace_options *options = &synthesis->setup->options;
    if ((fault == FAULT_OVERFLOW && options->hides_overflows) || (fault == FAULT_LOST && options->hides_losses))
        return;
    synthesis->faults[fault]++;
    if (!options->errors)
        return;
    const ph_sample *last = &synthesis->sample;
    synthesis->fault_origin = (ph_sample){
        .size = sizeof(ph_sample),
        .thread = last->thread,
        .comm = last->comm,
        .fields = PH_FIELD_IP | PH_FIELD_TID | (time ? PH_FIELD_TIME : 0) | (last->cpu < 0 ? 0 : PH_FIELD_CPU),
        .time = time,
        .ip = ip,
        .pid = last->pid,
        .tid = last->tid,
        .cpu = last->cpu,
        .misc = mode_at(ip),
        .mode = mode_at(ip),
    };
    synthesis->fault = (ph_decode_error){sizeof(ph_decode_error), fault, &synthesis->fault_origin, MESSAGES[fault]};
    synthesis->has_fault = true;
}
