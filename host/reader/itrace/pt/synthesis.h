/* From the steps of a trace to samples and errors, with the events that perf makes up for them. */
#ifndef PERFHOST_ITRACE_PT_SYNTHESIS_H
#define PERFHOST_ITRACE_PT_SYNTHESIS_H

#include "itrace/itrace.h"
#include "itrace/pt/history.h"

/* In the order of perf's events. */
enum product {
    PRODUCT_BRANCH,
    PRODUCT_INSTRUCTION,
    PRODUCT_TRANSACTION,
    PRODUCT_PTWRITE,
    PRODUCT_RATIO,
    PRODUCT_SYNC_POINT,
    PRODUCT_MWAIT,
    PRODUCT_POWER_ENTRY,
    PRODUCT_EXECUTION_STOP,
    PRODUCT_POWER_EXIT,
    PRODUCT_COUNT,
};

/* What a buffer's samples have told so far. */
struct told {
    uint64_t instructions;
    bool has_ratio;
    uint8_t ratio;
};

/* A sample of the current step, other than its branch, that has yet to be given. */
struct pending {
    enum product product;
    uint64_t period;
    uint32_t payload[3];
    uint32_t payload_size;
    uint32_t branch_flags;
};

struct synthesis {
    const struct setup *setup;
    /* NULL for what was not asked for. */
    const struct event *events[PRODUCT_COUNT];
    uint64_t left_to_skip;
    uint64_t faults[FAULT_LIMIT];

    /* By thread id; the idle thread has one for each CPU. */
    ARRAY(struct history) histories;
    struct history *history;
    /* The kernel goes on for a while after an exit, so the threads that exited last keep their histories. */
    const struct thread *exited[RECENT_EXITS];
    size_t exit_count;

    /* What is left to give, in this order. The branches before `plain_end` differ only in what `describe` sets. */
    bool has_fault;
    struct pending pending[PRODUCT_COUNT];
    size_t pending_given;
    size_t pending_count;
    const struct flow *flow;
    const struct step *branch;
    const struct step *plain_end;
    const struct step *branches_end;
    ph_decode_error fault;
    ph_sample fault_origin;

    /* The thread and the CPU stay in it from one sample to the next. */
    ph_sample sample;
    uint64_t chain[LONGEST_HISTORY + 1];
    ph_branch branches[LONGEST_HISTORY];
};

/* Adds the events to the recording. */
MUST_USE struct error *synthesis_init(struct synthesis *synthesis, const struct setup *setup,
                                      struct recording *recording);
void synthesis_free(struct synthesis *synthesis);

/* Says whose steps and faults follow. `idle_history` is the CPU's. */
void synthesis_enter(struct synthesis *synthesis, const struct thread *thread, int32_t cpu,
                     struct history *idle_history);
/* The thread may be NULL. */
void synthesis_forget_thread(struct synthesis *synthesis, const struct thread *thread);
void synthesis_retire_thread(struct synthesis *synthesis, const struct thread *thread);

/* Each of these three gives synthesis_next more, once that has run out. The steps must last until it has again.
 * `time` is on the recording's clock. */
void synthesis_step(struct synthesis *synthesis, const struct flow *flow, struct told *told, uint64_t time);
/* For the steps of a burst, which have the time of the step before. */
void synthesis_burst(struct synthesis *synthesis, const struct step *steps, size_t count);
void synthesis_fault(struct synthesis *synthesis, enum fault fault, uint64_t ip, uint64_t time);

/* As itrace_next. */
const ph_sample *synthesis_next(struct synthesis *synthesis, const ph_decode_error **fault);

static inline uint16_t mode_at(uint64_t address)
{
    return address >= KERNEL_START ? PH_MODE_KERNEL : PH_MODE_USER;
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

static inline bool synthesis_has_run_out(const struct synthesis *synthesis)
{
    return synthesis->branch == synthesis->branches_end && synthesis->pending_given == synthesis->pending_count &&
           !synthesis->has_fault;
}

/* A short cut for most of a trace's samples. */
static inline bool synthesis_has_plain_branch(const struct synthesis *synthesis)
{
    return synthesis->branch < synthesis->plain_end;
}

static inline const ph_sample *synthesis_next_plain_branch(struct synthesis *synthesis)
{
    describe(&synthesis->sample, synthesis->branch++);
    return &synthesis->sample;
}

#endif
