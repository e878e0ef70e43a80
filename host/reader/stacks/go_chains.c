/* The kernel follows frame pointers past the ends of Go's stacks, into those of other threads and goroutines. */
#include "stacks/stacks_private.h"
#include "unwind/go.h"

static const struct module *go_module_of(struct stacks *stacks, const ph_frame *frame)
{
    if (frame->flags & (PH_FRAME_KERNEL | PH_FRAME_UNWOUND))
        return NULL;
    const struct module *module = stacks->machine->modules.by_id.items[frame->module];
    uint8_t *has_table = ARRAY_REACH(&stacks->go.has_table, frame->module);
    if (!*has_table)
        *has_table = 1 + (module->kind == MODULE_FILE && module_has_go_table(stacks->symbolizer, module));
    return *has_table - 1 ? module : NULL;
}

void stacks_look_for_go(struct stacks *stacks, ph_frame_id first)
{
    const ph_frame_id end = frames_next_id(stacks->frames);
    for (ph_frame_id id = first; id < end && !stacks->go.was_found; id++)
        stacks->go.was_found = go_module_of(stacks, frames_get(stacks->frames, id));
}

static enum go_role role_of(struct stacks *stacks, ph_frame_id id)
{
    uint8_t *role = ARRAY_REACH(&stacks->go.roles, id);
    if (UNLIKELY(!*role)) {
        const ph_frame *frame = frames_get(stacks->frames, id);
        const struct module *module = go_module_of(stacks, frame);
        const uint64_t inside = frame->address - !!(frame->flags & PH_FRAME_RETURN);
        struct go_frame go;
        *role =
            1 + (module && go_frame_in_module(stacks->symbolizer, module, inside, &go) ? go_role_of(&go) : GO_PLAIN);
    }
    return *role - 1;
}

static void end_at(struct stack_search *search, uint32_t last, uint32_t end)
{
    search->count = last + 1;
    search->end = end;
}

void stacks_correct_go_chain(struct stacks *stacks, struct stack_search *search)
{
    if (search->chain.end < END_OF_FRAME_POINTERS)
        return;
    ph_frame_id *ids = stacks->found.items + search->first;
    for (uint32_t at = 0; at < search->count; at++) {
        const enum go_role role = role_of(stacks, ids[at]);
        const bool is_last = at + 1 == search->count;
        if (LIKELY(role == GO_PLAIN))
            continue;
        if (role == GO_ROOT)
            end_at(search, at, END_OF_FRAME_POINTERS);
        else if (role == GO_SCHEDULER)
            end_at(search, at, END_GO_SCHEDULER);
        else if (role == GO_GROWTH || (role == GO_SWITCH && is_last && search->end == END_OF_FRAME_POINTERS))
            end_at(search, at, END_GO_UNLINKED);
        /* In its first instructions, the next frame is still the caller of that which was interrupted. */
        else if (role == GO_INJECTED && !is_last && frames_get(stacks->frames, ids[at])->flags & PH_FRAME_RETURN)
            ids[at + 1] =
                frames_as_no_return(stacks->frames, ids[at + 1], frames_get(stacks->frames, ids[at + 1])->address);
    }
}
