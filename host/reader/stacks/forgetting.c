#include "stacks/forgetting.h"

#include "stacks/frames_private.h"
#include "stacks/stacks_private.h"

struct marks {
    bool *stacks;
    bool *frames;
    bool *symbols;
    bool *modules;
};

size_t stacks_entries(const struct stacks *stacks)
{
    const struct frames *frames = stacks->frames;
    return stacks->by_id.count - stacks->vacant.count + frames->by_id.count - frames->vacant.count +
           frames->symbols.count - frames->vacant_symbols.count;
}

static void mark_alone(const struct frame *frame, struct marks marks)
{
    marks.frames[frame->view.id] = true;
    if (frame->symbol != NO_ID)
        marks.symbols[frame->symbol] = true;
}

/* The functions that are inlined at a place stay together, or the place would get a second set of them. */
static void mark_frame(const struct frames *frames, const struct frame *frame, struct marks marks)
{
    const struct frame *plain = frames_plain_of(frames, frame);
    mark_alone(plain, marks);
    for (size_t level = 0; level < plain->inline_count; level++)
        mark_alone(frames->by_id.items[plain->inlines[level]], marks);
}

static void mark_what_is_kept(struct stacks *stacks, struct marks marks)
{
    const struct frames *frames = stacks->frames;
    struct module *const *modules = frames->machine->modules.by_id.items;
    for (size_t id = 0; id < stacks->by_id.count; id++) {
        const struct frame_list *stack = stacks->by_id.items[id];
        for (size_t at = 0; at < stack->count; at++) {
            marks.frames[stack->ids[at]] |= marks.stacks[id];
            frames->by_id.items[stack->ids[at]]->was_sampled = true;
        }
    }
    for (size_t id = 0; id < frames->by_id.count; id++) {
        if (!marks.frames[id])
            continue;
        mark_frame(frames, frames->by_id.items[id], marks);
        module_mark(module_of(frames, frames->by_id.items[id]), marks.modules);
    }
    for (size_t id = 0; id < frames->symbols.count; id++)
        if (marks.symbols[id])
            module_mark(modules[frames->symbols.items[id]->module], marks.modules);
}

/* A file has only so many addresses, unlike the memory of a runtime. */
static void mark_what_is_in_use(const struct frames *frames, struct marks marks)
{
    for (size_t id = 0; id < frames->by_id.count; id++) {
        const struct frame *frame = frames->by_id.items[id];
        const struct module *module = module_of(frames, frame);
        const bool is_file = module->kind == MODULE_FILE || module->kind == MODULE_VDSO ||
                             module->kind == MODULE_KERNEL || module->kind == MODULE_KERNEL_MODULE;
        if (frame->was_sampled && is_file && marks.modules[module->view.id])
            mark_frame(frames, frame, marks);
    }
}

static void sweep_stacks(struct stacks *stacks, const bool *marks)
{
    struct arena old = stacks->arena;
    stacks->arena = (struct arena){0};
    for (size_t id = 0; id < stacks->by_id.count; id++) {
        const struct frame_list *stack = stacks->by_id.items[id];
        stacks->by_id.items[id] =
            marks[id] ? stacks_keep(stacks, stack->ids, stack->count, stack->end) : stacks->by_id.items[PH_UNKNOWN];
    }
    arena_free(&old);
    hash_index_keep(&stacks->index, marks);
    vacate_unmarked(&stacks->vacant, marks, stacks->by_id.count);

    chain_cache_free(&stacks->chains);
    free(stacks->addresses);
    stacks->addresses = NULL;
    for (size_t view = 0; view <= KNOWN_VIEWS; view++)
        stacks->views[view].count = 0;
    stacks->go.has_table.count = stacks->go.roles.count = 0;
}

static struct frame *copy_frame(struct arena *arena, const struct frame *frame)
{
    struct frame *copy = ARENA_NEW(arena, struct frame);
    *copy = *frame;
    copy->inside_call = NO_ID;
    copy->was_sampled = false;
    if (frame->inlines)
        copy->inlines = frame->inlines == &frame->view.id
                            ? &copy->view.id
                            : arena_copy(arena, frame->inlines, frame->inline_count * sizeof *frame->inlines);
    if (frame->source)
        copy->source = arena_copy(arena, frame->source, sizeof *frame->source);
    return copy;
}

static ph_symbol *copy_symbol(struct arena *arena, const ph_symbol *symbol)
{
    ph_symbol *copy = ARENA_NEW(arena, ph_symbol);
    *copy = *symbol;
    copy->linkage_name = arena_string(arena, symbol->linkage_name);
    copy->name = symbol->name == symbol->linkage_name ? copy->linkage_name : arena_string(arena, symbol->name);
    return copy;
}

static void forget_latest_symbol(struct frames *frames)
{
    frames->latest_symbol = PH_UNKNOWN;
    frames->latest_name = NULL;
    frames->latest_is_alone = false;
}

static void clear_unmarked(bool *facts, size_t count, const bool *marks)
{
    for (size_t id = 0; id < count; id++)
        facts[id] &= marks[id];
}

static void sweep_frames(struct frames *frames, struct marks marks)
{
    struct arena arena = {0};
    for (size_t id = 0; id < frames->by_id.count; id++)
        frames->by_id.items[id] =
            marks.frames[id] ? copy_frame(&arena, frames->by_id.items[id]) : frames->by_id.items[PH_UNKNOWN];
    for (size_t id = 0; id < frames->symbols.count; id++)
        frames->symbols.items[id] =
            marks.symbols[id] ? copy_symbol(&arena, frames->symbols.items[id]) : frames->symbols.items[PH_UNKNOWN];
    arena_free(&frames->arena);
    frames->arena = arena;
    frames_keep_slots(frames, marks.frames);
    hash_index_keep(&frames->symbol_index, marks.symbols);
    vacate_unmarked(&frames->vacant, marks.frames, frames->by_id.count);
    vacate_unmarked(&frames->vacant_symbols, marks.symbols, frames->symbols.count);
    frames->prefetched = frames->count_at_lookup = frames->next_id = next_vacancy(&frames->vacant, frames->by_id.count);

    frames->batches.count = 0;
    number_map_free(&frames->inlined_symbols);
    forget_latest_symbol(frames);
    clear_unmarked(frames->module_has_frames.items, frames->module_has_frames.count, marks.modules);
    clear_unmarked(frames->module_was_searched.items, frames->module_was_searched.count, marks.modules);
    clear_unmarked(frames->module_lacks_source.items, frames->module_lacks_source.count, marks.modules);
}

void stacks_forget(struct stacks *stacks, const struct number_map *kept, bool *module_marks)
{
    struct frames *frames = stacks->frames;
    stacks_forget_rules(stacks);
    AUTO_FREE bool *stack_marks = marks_of(kept, &stacks->vacant, stacks->by_id.count);
    AUTO_FREE bool *frame_marks = marks_of(kept, &frames->vacant, frames->by_id.count);
    AUTO_FREE bool *symbol_marks = marks_of(kept, &frames->vacant_symbols, frames->symbols.count);
    const struct marks marks = {stack_marks, frame_marks, symbol_marks, module_marks};
    mark_what_is_kept(stacks, marks);
    mark_what_is_in_use(frames, marks);
    sweep_stacks(stacks, stack_marks);
    sweep_frames(frames, marks);
}

bool frames_refresh_names(struct frames *frames)
{
    if (!frames->names_may_change)
        return false;
    const struct modules *modules = &frames->machine->modules;
    AUTO_FREE bool *has_changed = must_allocate(modules->by_id.count, sizeof *has_changed);
    enum names_news all = 0;
    for (ph_module_id id = 0; id < modules->by_id.count; id++) {
        const enum names_news news = frames_module_was_searched(frames, id)
                                         ? symbolizer_look_for_news(frames->symbolizer, modules->by_id.items[id])
                                         : 0;
        has_changed[id] = news & NAMES_CHANGED;
        all |= news;
    }
    frames->names_may_change = all & NAMES_MAY_CHANGE;
    if (!(all & NAMES_CHANGED))
        return false;
    for (size_t id = 0; id < frames->by_id.count; id++) {
        struct frame *frame = frames->by_id.items[id];
        if (has_changed[frame->view.module])
            frame->symbol = NO_ID;
    }
    forget_latest_symbol(frames);
    return true;
}

bool frames_may_be_renamed(const struct frames *frames)
{
    return frames->names_may_change;
}
