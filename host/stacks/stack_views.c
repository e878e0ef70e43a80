/* From a stack to its frames: with the right names or with perf's, with inlined functions or without. */
#include "stacks/stacks_private.h"

static ph_frame_id taken_literally(struct stacks *stacks, const ph_frame *frame, uint64_t address)
{
    const struct module *module = stacks->machine->modules.by_id.items[frame->module];
    return frames_intern(stacks->frames, module, address, frame->flags & ~PH_FRAME_RETURN);
}

/* perf looks a chain's return address up as it is, but prints an unwound one less one. */
static struct perf_frame as_perf_has_it(struct stacks *stacks, ph_frame_id id)
{
    struct perf_frame *cached = ARRAY_REACH(&stacks->perf_frames, id);
    if (!cached->is_known) {
        const ph_frame *frame = frames_get(stacks->frames, id);
        const bool unwound = frame->flags & PH_FRAME_UNWOUND;
        *cached = (struct perf_frame){
            frame->flags & PH_FRAME_RETURN ? taken_literally(stacks, frame, frame->address - unwound) : id, true,
            unwound};
    }
    return *cached;
}

static const char *name_of(struct stacks *stacks, ph_frame_id frame)
{
    return frames_get_symbol(stacks->frames, frames_symbol_of(stacks->frames, frame))->name;
}

/* A chain does not say which of its addresses were interrupted rather than called from. The names do: in the kernel it
 * is the one after an entry stub. */
static ph_frame_id with_right_name(struct stacks *stacks, const ph_frame *frame, ph_frame_id callee)
{
    if ((frame->flags & (PH_FRAME_RETURN | PH_FRAME_KERNEL)) != (PH_FRAME_RETURN | PH_FRAME_KERNEL))
        return frame->id;
    const char *name = name_of(stacks, callee);
    const bool interrupted =
        starts_with(name, "asm_") || (starts_with(name, "el1h_64_") && !ends_with(name, "_handler"));
    return interrupted ? taken_literally(stacks, frame, frame->address) : frame->id;
}

static void add_frames(struct stacks *stacks, const ph_frame_id *frames, uint32_t count)
{
    ARRAY_RESERVE(&stacks->found, stacks->found.count + count);
    for (uint32_t at = 0; at < count; at++)
        stacks->found.items[stacks->found.count++] = frames[at];
}

static void find_right_view(struct stacks *stacks, const struct frame_list *plain, bool with_inlines)
{
    for (uint32_t at = 0; at < plain->count; at++) {
        const ph_frame *frame = frames_get(stacks->frames, plain->ids[at]);
        const ph_frame_id right = at ? with_right_name(stacks, frame, plain->ids[at - 1]) : frame->id;
        uint32_t count = 1;
        const ph_frame_id *parts = with_inlines ? frames_inlines_of(stacks->frames, right, &count) : &right;
        add_frames(stacks, parts, count);
    }
}

static void find_perf_view(struct stacks *stacks, const struct frame_list *plain, bool with_inlines)
{
    const uint32_t limit = perf_frame_limit(stacks);
    /* perf limits the recorded part and the unwound part each by itself. */
    uint32_t taken[2] = {0};
    for (uint32_t at = 0; at < plain->count; at++) {
        const struct perf_frame frame = as_perf_has_it(stacks, plain->ids[at]);
        if (taken[frame.is_unwound]++ >= limit)
            continue;
        const struct frame_list *parts =
            with_inlines && frame.is_unwound ? frames_perf_inlines_of(stacks->frames, frame.printed) : NULL;
        add_frames(stacks, parts ? parts->ids : &frame.printed, parts ? parts->count : 1);
    }
}

const ph_frame_id *stacks_frames(struct stacks *stacks, ph_stack_id id, uint32_t view, uint32_t *count)
{
    struct stack *stack = &stacks->by_id.items[id];
    view = (view & VIEW_MASK) | (stacks->options.inlines ? 0 : PH_VIEW_NO_INLINES);
    if (!stack->views[view]) {
        stacks->found.count = 0;
        if (view & PH_VIEW_PERF)
            find_perf_view(stacks, stack->for_perf, !(view & PH_VIEW_NO_INLINES));
        else
            find_right_view(stacks, stack->plain, !(view & PH_VIEW_NO_INLINES));
        stack->views[view] = stacks_keep(stacks, &stacks->found, stack->plain);
    }
    *count = stack->views[view]->count;
    return stack->views[view]->ids;
}
