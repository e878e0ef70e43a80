/* From a stack to its frames: with inlined functions or without, and spelled as perf does or not. */
#include "stacks/stacks_private.h"

bool stacks_is_entry_stub(struct stacks *stacks, ph_frame_id frame)
{
    const char *name = frames_get_symbol(stacks->frames, frames_symbol_of(stacks->frames, frame))->name;
    return starts_with(name, "asm_") || (starts_with(name, "el1h_64_") && !ends_with(name, "_handler"));
}

ph_frame_id stacks_corrected_frame(struct stacks *stacks, ph_frame_id id, ph_frame_id callee)
{
    const ph_frame *frame = frames_get(stacks->frames, id);
    const bool may_be_interrupted =
        (frame->flags & (PH_FRAME_RETURN | PH_FRAME_KERNEL)) == (PH_FRAME_RETURN | PH_FRAME_KERNEL);
    return may_be_interrupted && stacks_is_entry_stub(stacks, callee)
               ? frames_as_no_return(stacks->frames, id, frame->address)
               : id;
}

static void add_frames(struct stacks *stacks, const ph_frame_id *frames, uint32_t count)
{
    ARRAY_RESERVE(&stacks->found, stacks->found.count + count);
    for (uint32_t at = 0; at < count; at++)
        stacks->found.items[stacks->found.count++] = frames[at];
}

static void find_view(struct stacks *stacks, const struct frame_list *plain, uint32_t view)
{
    for (uint32_t at = 0; at < plain->count; at++) {
        const ph_frame *frame = frames_get(stacks->frames, plain->ids[at]);
        ph_frame_id shown = at ? stacks_corrected_frame(stacks, frame->id, plain->ids[at - 1]) : frame->id;
        bool with_inlines = !(view & PH_VIEW_NO_INLINES);
        if (view & PH_VIEW_PERF && frame->flags & PH_FRAME_UNWOUND)
            shown = frames_inside_call(stacks->frames, shown);
        else if (view & PH_VIEW_PERF)
            with_inlines = false;
        uint32_t count = 1;
        const ph_frame_id *parts = with_inlines ? frames_inlines_of(stacks->frames, shown, &count) : &shown;
        add_frames(stacks, parts, count);
    }
}

const ph_frame_id *stacks_frames_briefly(struct stacks *stacks, ph_stack_id id, uint32_t view, uint32_t *count)
{
    stacks->found.count = 0;
    find_view(stacks, stacks->by_id.items[id], view | (stacks->options.inlines ? 0 : PH_VIEW_NO_INLINES));
    *count = (uint32_t)stacks->found.count;
    return stacks->found.items;
}

const ph_frame_id *stacks_frames(struct stacks *stacks, ph_stack_id id, uint32_t view, uint32_t *count)
{
    const struct frame_list **known = ARRAY_REACH(&stacks->views[view], id);
    if (!*known) {
        const struct frame_list *plain = stacks->by_id.items[id];
        const ph_frame_id *frames = stacks_frames_briefly(stacks, id, view, count);
        *known = has_frames(plain, frames, *count) ? plain : stacks_keep(stacks, frames, *count, plain->end);
    }
    *count = (*known)->count;
    return (*known)->ids;
}

const uint64_t *stacks_run_addresses(struct stacks *stacks, ph_stack_id id, uint32_t view)
{
    uint32_t count;
    const ph_frame_id *shown = stacks_frames(stacks, id, view, &count);
    const ph_frame_id *plain = stacks->by_id.items[id]->ids;
    const uint64_t *word = stacks->last_chain.words;
    ARRAY_RESERVE(&stacks->run_addresses[view], (size_t)count + 1);
    for (uint32_t at = 0; at < count; at++) {
        while (*word >= CONTEXT_LOWEST)
            word++;
        /* A view may move a frame into its call. */
        const ph_frame *frame = frames_get(stacks->frames, shown[at]);
        stacks->run_addresses[view].items[at] = *word + frame->address - frames_get(stacks->frames, *plain)->address;
        if (!(frame->flags & PH_FRAME_INLINED)) {
            word++;
            plain++;
        }
    }
    return stacks->run_addresses[view].items;
}
