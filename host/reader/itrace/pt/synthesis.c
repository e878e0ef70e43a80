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

static uint16_t mode_at(uint64_t address)
{
    return address >= KERNEL_START ? PH_MODE_KERNEL : PH_MODE_USER;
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

static inline void emit(struct synthesis *synthesis, enum product product, uint64_t period)
{
    const struct event *event = synthesis->events[product];
    ph_sample *sample = &synthesis->sample;
    if (!event || synthesis->stopped)
        return;
    if (UNLIKELY(synthesis->left_to_skip) && product != PRODUCT_RATIO) {
        synthesis->left_to_skip--;
        return;
    }
    set_event(sample, event, period);
    if (synthesis->history)
        add_history(synthesis, product == PRODUCT_BRANCH);
    synthesis->stopped = !synthesis->sink.sample(synthesis->sink.context, sample);
}

/* The payloads have perf's layouts: a word of 32 bits, and mostly one of 64. */
static void emit_with_payload(struct synthesis *synthesis, enum product product, uint32_t head, uint64_t rest)
{
    const uint32_t payload[] = {head, (uint32_t)rest, (uint32_t)(rest >> 32)};
    synthesis->sample.raw = (const uint8_t *)payload;
    synthesis->sample.raw_size = product == PRODUCT_EXECUTION_STOP ? sizeof head : sizeof payload;
    emit(synthesis, product, 1);
    synthesis->sample.raw = NULL;
    synthesis->sample.raw_size = 0;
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

static inline void describe(ph_sample *sample, const struct step *step)
{
    sample->ip = step->from;
    sample->addr = step->to;
    sample->misc = sample->mode = mode_at(step->from ? step->from : step->to);
    sample->branch_flags = step->flags;
    sample->instruction = step->instruction_size ? step->instruction : NULL;
    sample->instruction_size = step->instruction_size;
}

static inline void take_branch(struct synthesis *synthesis, const struct flow *flow, const struct step *step)
{
    const uint32_t filter = synthesis->setup->options.branch_filter;
    /* A branch's stack is the one at its source. Where the trace begins, it is the one at its target. */
    if (synthesis->history && !step->from)
        history_add(synthesis->history, flow, step);
    if (!filter || (step->flags & filter))
        emit(synthesis, PRODUCT_BRANCH, 1);
    if (synthesis->history && step->from)
        history_add(synthesis->history, flow, step);
}

void synthesis_step(struct synthesis *synthesis, const struct flow *flow, struct told *told, uint64_t time)
{
    const struct step *step = &flow->step;
    synthesis->sample.time = time;
    describe(&synthesis->sample, step);
    if (UNLIKELY(synthesis->setup->options.power))
        emit_power_samples(synthesis, flow, told);
    if (UNLIKELY(step->kinds != STEP_BRANCH))
        emit_other_samples(synthesis, flow, told);
    if (step->kinds & STEP_BRANCH)
        take_branch(synthesis, flow, step);
}

void synthesis_burst(struct synthesis *synthesis, const struct flow *flow, const struct step *steps, size_t count)
{
    const struct itrace_options *options = &synthesis->setup->options;
    const struct step *const end = steps + count;
    if (synthesis->history || synthesis->left_to_skip || options->branch_filter || !options->branches) {
        for (; steps < end; steps++) {
            describe(&synthesis->sample, steps);
            take_branch(synthesis, flow, steps);
        }
        return;
    }
    const struct itrace_sink sink = synthesis->sink;
    bool goes_on = !synthesis->stopped;
    set_event(&synthesis->sample, synthesis->events[PRODUCT_BRANCH], 1);
    for (; steps < end && goes_on; steps++) {
        describe(&synthesis->sample, steps);
        goes_on = sink.sample(sink.context, &synthesis->sample);
    }
    synthesis->stopped = !goes_on;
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
    if (!options->errors || synthesis->stopped)
        return;
    const ph_sample *last = &synthesis->sample;
    const ph_sample origin = {
        .size = sizeof origin,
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
    const ph_decode_error error = {.size = sizeof error, .code = fault, .origin = &origin, .message = MESSAGES[fault]};
    synthesis->stopped = !synthesis->sink.error(synthesis->sink.context, &error);
}
