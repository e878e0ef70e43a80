#include "stacks/stack_gaps.h"

#include "stacks/stacks_private.h"
#include "unwind/go.h"

enum {
    /* Some samples always fall into a prologue, before the frame pointer is set. */
    TOLERATED_PERCENT = 5,
    /* Reading the unwind data for more would cost time and tell no more. */
    SAMPLES_EXAMINED = 1000,
};

/* Go's scheduler works for no goroutine and an exec has no callers left, so those lack nothing that could be had. */
static const char *const cut_short[END_COUNT] = {
    [PH_END_OF_COPY] = "cut short at the end of the stack copy: record with --call-graph dwarf,65528",
    [PH_END_NO_UNWIND_DATA] =
        "cut short for lack of unwind data: supply the binaries with --symfs, or their debug files",
    [PH_END_MAX_STACK] = "cut short at the limit on frames: raise --max-stack",
    [END_OUT_OF_REACH] = "cut short where no larger stack copy would reach: build with -fno-omit-frame-pointer, "
                         "and record with --call-graph fp",
    [END_NO_VECTOR_LENGTH] = "cut short for lack of SVE's vector length: record with Linux and perf 6.1 or later, or "
                             "with --call-graph fp",
    [END_GO_SWITCHED] = "cut short where Go left the goroutine's stack for another: record with --call-graph fp, "
                        "which on x86-64 skips the callers of leaf functions instead, and build any C code with "
                        "-fno-omit-frame-pointer",
    [END_GO_UNLINKED] = "cut short where only Go's runtime knows the goroutine: its profiler, runtime/pprof, has those "
                        "callers",
    [END_EVENT_LIMIT] = "cut short at the event's limit on frames: record with --call-graph fp,127",
    [END_KERNEL_LIMIT] = "cut short at the kernel's limit on frames: raise the sysctl kernel.perf_event_max_stack "
                         "to some N, and record with --call-graph fp,N",
};

enum skip { SKIPS_NOTHING, SKIPS_IN_GO, SKIPS_ELSEWHERE, SKIP_COUNT };

/* No way of recording has all of Go's frames, so each cure names its price. */
static const char *const skipped[SKIP_COUNT] = {
    [SKIPS_IN_GO] = "missing one caller, since a Go leaf function keeps no frame pointer: --call-graph dwarf has that "
                    "caller, but instead cuts the stacks where Go leaves the goroutine's, as to allocate",
    [SKIPS_ELSEWHERE] =
        "missing callers, since the sampled code keeps no frame pointer: record with --call-graph dwarf",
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

size_t stacks_find_gaps(struct stacks *stacks, bool limit_was_chosen, struct stack_gap gaps[MOST_STACK_GAPS])
{
    uint64_t by_end[END_COUNT] = {0};
    for (ph_stack_id id = 0; id < stacks->by_id.count; id++)
        by_end[cause_of_end(stacks, stacks->by_id.items[id])] += stacks_samples(stacks, id);
    size_t count = 0;
    for (size_t end = 0; end < END_COUNT; end++)
        if (cut_short[end] && by_end[end] && !(end == PH_END_MAX_STACK && limit_was_chosen))
            gaps[count++] = (struct stack_gap){by_end[end], cut_short[end]};
    uint64_t by_skip[SKIP_COUNT] = {0};
    estimate_skips(stacks, by_end[END_OF_FRAME_POINTERS], by_skip);
    const uint64_t skipping = by_skip[SKIPS_IN_GO] + by_skip[SKIPS_ELSEWHERE];
    if (skipping * 100 <= by_end[END_OF_FRAME_POINTERS] * TOLERATED_PERCENT)
        return count;
    for (enum skip skip = SKIPS_IN_GO; skip < SKIP_COUNT; skip++)
        if (by_skip[skip])
            gaps[count++] = (struct stack_gap){by_skip[skip], skipped[skip]};
    return count;
}
