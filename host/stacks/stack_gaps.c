#include "stacks/stack_gaps.h"

#include "stacks/stacks_private.h"

enum {
    /* Some samples always fall into a prologue, before the frame pointer is set. */
    TOLERATED_PERCENT = 5,
    /* Reading the unwind data for more would cost time and tell no more. */
    SAMPLES_EXAMINED = 1000,
};

/* Go's scheduler works for no goroutine, so its stacks lack nothing that could be had. */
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
                        "and build any C code with -fno-omit-frame-pointer",
    [END_GO_UNLINKED] = "cut short where only Go's runtime knows the goroutine: its profiler, runtime/pprof, has those "
                        "callers",
    [END_EVENT_LIMIT] = "cut short at the event's limit on frames: record with --call-graph fp,127",
    [END_KERNEL_LIMIT] = "cut short at the kernel's limit on frames: raise the sysctl kernel.perf_event_max_stack "
                         "to some N, and record with --call-graph fp,N",
};

/* A chain that reaches a limit outside all code has followed something else than frame pointers, often in a loop. */
static uint32_t cause_of_end(const struct stacks *stacks, const struct frame_list *stack)
{
    const bool has_strayed = (stack->end == END_EVENT_LIMIT || stack->end == END_KERNEL_LIMIT) &&
                             frames_get(stacks->frames, stack->ids[stack->count - 1])->module == PH_UNKNOWN;
    return has_strayed ? END_OF_FRAME_POINTERS : stack->end;
}

static bool skips_caller(struct stacks *stacks, const struct frame_list *list)
{
    uint32_t at = 0;
    while (at < list->count && frames_get(stacks->frames, list->ids[at])->flags & PH_FRAME_KERNEL)
        at++;
    if (at == list->count)
        return false;
    /* On arm64, the link register gave it. */
    if (at + 1 < list->count && frames_get(stacks->frames, list->ids[at + 1])->flags & PH_FRAME_UNWOUND)
        return false;
    const ph_frame *leaf = frames_get(stacks->frames, list->ids[at]);
    return frames_module_was_searched(stacks->frames, leaf->module) &&
           unwind_lacks_frame_pointer(stacks->finder.unwinder, stacks->machine->modules.by_id.items[leaf->module],
                                      leaf->address);
}

/* Examines every `stride`th of the samples whose chain the kernel walked. */
static uint64_t estimate_skipped_callers(struct stacks *stacks, uint64_t walked)
{
    const uint64_t stride = MAX(walked / SAMPLES_EXAMINED, 1);
    uint64_t passed = 0;
    uint64_t found = 0;
    for (ph_stack_id id = 0; id < stacks->by_id.count; id++) {
        const struct frame_list *stack = stacks->by_id.items[id];
        if (cause_of_end(stacks, stack) != END_OF_FRAME_POINTERS)
            continue;
        const uint64_t before = passed / stride;
        passed += stacks_samples(stacks, id);
        if (passed / stride > before && skips_caller(stacks, stack))
            found += (passed / stride - before) * stride;
    }
    return found;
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
    const uint64_t skipping = estimate_skipped_callers(stacks, by_end[END_OF_FRAME_POINTERS]);
    if (skipping * 100 > by_end[END_OF_FRAME_POINTERS] * TOLERATED_PERCENT)
        gaps[count++] = (struct stack_gap){
            skipping, "missing callers, since the sampled code keeps no frame pointer: record with --call-graph dwarf"};
    return count;
}
