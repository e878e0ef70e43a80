#include "stacks/stack_gaps.h"

#include "stacks/stacks_private.h"
#include "unwind/ends.h"
#include "unwind/go.h"

enum {
    /* Some samples always fall into a prologue, before the frame pointer is set. */
    TOLERATED_PERCENT = 5,
    /* Reading the unwind data for more would cost time and tell no more. */
    SAMPLES_EXAMINED = 1000,
};

/* Go's scheduler works for no goroutine and an exec has no callers left, so those lack nothing that could be had. */
static const enum gap_cause cut_short[END_COUNT] = {
    [PH_END_OF_COPY] = GAP_END_OF_COPY,
    [PH_END_NO_UNWIND_DATA] = GAP_NO_UNWIND_FILE,
    [PH_END_MAX_STACK] = GAP_MAX_STACK,
    [END_OUT_OF_REACH] = GAP_OUT_OF_REACH,
    [END_NO_VECTOR_LENGTH] = GAP_NO_VECTOR_LENGTH,
    [END_GO_SWITCHED] = GAP_GO_SWITCHED,
    [END_GO_UNLINKED] = GAP_GO_UNLINKED,
    [END_EVENT_LIMIT] = GAP_EVENT_LIMIT,
    [END_KERNEL_LIMIT] = GAP_KERNEL_LIMIT,
};

/* A chain that reaches a limit outside all code has followed something else than frame pointers, often in a loop. */
static uint32_t cause_of_end(const struct stacks *stacks, const struct frame_list *stack)
{
    const bool has_strayed = (stack->end == END_EVENT_LIMIT || stack->end == END_KERNEL_LIMIT) &&
                             frames_get(stacks->frames, stack->ids[stack->count - 1])->module == PH_UNKNOWN;
    return has_strayed ? END_OF_FRAME_POINTERS : stack->end;
}

static enum skip skip_of(struct stacks *stacks, const struct frame_list *list)
{
    uint32_t at = 0;
    while (at < list->count && frames_get(stacks->frames, list->ids[at])->flags & PH_FRAME_KERNEL)
        at++;
    if (at == list->count)
        return SKIPS_NOTHING;
    /* On arm64, the link register gave it. */
    if (at + 1 < list->count && frames_get(stacks->frames, list->ids[at + 1])->flags & PH_FRAME_UNWOUND)
        return SKIPS_NOTHING;
    const ph_frame *leaf = frames_get(stacks->frames, list->ids[at]);
    const struct module *module = stacks->machine->modules.by_id.items[leaf->module];
    if (!frames_module_was_searched(stacks->frames, leaf->module) ||
        !unwind_lacks_frame_pointer(stacks->finder.unwinder, module, leaf->address))
        return SKIPS_NOTHING;
    struct go_frame go;
    return go_frame_in_module(stacks->symbolizer, module, leaf->address, &go) ? SKIPS_IN_GO : SKIPS_ELSEWHERE;
}

/* Examines every `stride`th of the samples whose chain the kernel walked. */
static void estimate_skips(struct stacks *stacks, uint64_t walked, uint64_t by_skip[SKIP_COUNT])
{
    const uint64_t stride = MAX(walked / SAMPLES_EXAMINED, 1);
    uint64_t passed = 0;
    for (ph_stack_id id = 0; id < stacks->by_id.count; id++) {
        const struct frame_list *stack = stacks->by_id.items[id];
        if (cause_of_end(stacks, stack) != END_OF_FRAME_POINTERS)
            continue;
        const uint64_t before = passed / stride;
        passed += stacks_samples(stacks, id);
        if (passed / stride > before)
            by_skip[skip_of(stacks, stack)] += (passed / stride - before) * stride;
    }
}

/* Only a file that is missing can be supplied. */
static enum gap_cause why_no_unwind_data(struct stacks *stacks, const struct frame_list *stack)
{
    if (!stack->count)
        return GAP_NO_UNWIND_FILE;
    const ph_module_id id = frames_get(stacks->frames, stack->ids[stack->count - 1])->module;
    const struct module *module = stacks->machine->modules.by_id.items[id];
    if (module->kind == MODULE_PERF_MAP || module->kind == MODULE_JITDUMP || module->kind == MODULE_ANONYMOUS ||
        module->is_injected)
        return GAP_NO_UNWIND_IN_JIT;
    if (module->kind == MODULE_NONE)
        return GAP_NO_UNWIND_MAPPING;
    if (symbolizer_binary(stacks->symbolizer, module))
        return GAP_NO_UNWIND_RULE;
    return module->may_hold_jit_code ? GAP_NO_UNWIND_IN_JIT : GAP_NO_UNWIND_FILE;
}

/* The share is that of the whole recording so far. Few samples say little about it while more are to come. */
static void count_skips(struct stacks *stacks, uint64_t walked, bool is_early_part, uint64_t by_cause[GAP_CAUSES])
{
    struct skips *skips = &stacks->skips;
    *skips = stacks->earlier_skips;
    skips->walked += walked;
    estimate_skips(stacks, walked, skips->by_skip);
    if ((skips->by_skip[SKIPS_IN_GO] + skips->by_skip[SKIPS_ELSEWHERE]) * 100 <= skips->walked * TOLERATED_PERCENT ||
        (is_early_part && skips->walked < SAMPLES_EXAMINED))
        return;
    by_cause[GAP_GO_LEAF] = skips->by_skip[SKIPS_IN_GO] - skips->reported[SKIPS_IN_GO];
    by_cause[GAP_NO_FRAME_POINTER] = skips->by_skip[SKIPS_ELSEWHERE] - skips->reported[SKIPS_ELSEWHERE];
    memcpy(skips->reported, skips->by_skip, sizeof skips->reported);
}

void stacks_find_gaps(struct stacks *stacks, bool limit_was_chosen, bool is_early_part, struct gaps *gaps)
{
    uint64_t by_cause[GAP_CAUSES] = {0};
    uint64_t walked = 0;
    for (ph_stack_id id = 0; id < stacks->by_id.count; id++) {
        const struct frame_list *stack = stacks->by_id.items[id];
        const uint32_t end = cause_of_end(stacks, stack);
        const uint64_t samples = stacks_samples(stacks, id);
        walked += end == END_OF_FRAME_POINTERS ? samples : 0;
        if (samples)
            by_cause[end == PH_END_NO_UNWIND_DATA ? why_no_unwind_data(stacks, stack) : cut_short[end]] += samples;
    }
    if (limit_was_chosen)
        by_cause[GAP_MAX_STACK] = 0;
    count_skips(stacks, walked, is_early_part, by_cause);
    for (enum gap_cause cause = GAP_NONE + 1; cause < GAP_CAUSES; cause++)
        if (by_cause[cause])
            gaps_add_of(gaps, stacks->machine->recording->label,
                        (struct gap){cause, .samples = by_cause[cause], .is_counted = true});
}

void stacks_restart_gaps(struct stacks *stacks)
{
    stacks->earlier_skips = stacks->skips;
    stacks->uncounted = NO_ID;
    memset(stacks->samples.items, 0, stacks->samples.count * sizeof *stacks->samples.items);
}
