/* The frames of the functions that are inlined at a frame's address, and their places in the source. */
#include "binary/dwarf/source.h"
#include "stacks/frames_private.h"

static size_t find_levels(struct frames *frames, const struct frame *frame, bool with_lines,
                          struct source_level *levels)
{
    const struct module *module = module_of(frames, frame);
    struct binary *binary = module->kind == MODULE_NONE ? NULL : symbolizer_binary(frames->symbolizer, module);
    uint64_t link_address;
    if (!binary || !symbolizer_link_address(frames->symbolizer, module, lookup_address(frame), &link_address))
        return 0;
    return source_lookup(binary, link_address, with_lines, levels);
}

/* Each level gets a frame, the last one too: its place in the source is a call, which that of `frame` is not. */
static struct frame *add_level(struct frames *frames, const struct frame *frame, size_t level, bool inlined)
{
    struct frame *part = frames_add(frames, frame->view.module, frame->view.address,
                                    frame->view.flags | (inlined ? PH_FRAME_INLINED : 0));
    part->level = (uint32_t)level;
    part->inlines = &part->view.id;
    part->inline_count = 1;
    return part;
}

static ph_symbol_id inlined_symbol(struct frames *frames, ph_module_id module, const char *linkage_name)
{
    if (!*linkage_name)
        return PH_UNKNOWN;
    /* C++ names are long, and come again at many addresses. */
    uint32_t id = number_map_get(&frames->inlined_symbols, (uintptr_t)linkage_name);
    if (id == NO_ID || frames->symbols.items[id]->module != module) {
        id = frames_intern_symbol(frames, module, &(struct symbol_match){.linkage_name = linkage_name},
                                  PH_SYMBOL_INLINED);
        number_map_set(&frames->inlined_symbols, (uintptr_t)linkage_name, id);
    }
    return id;
}

static void expand_inlines(struct frames *frames, struct frame *frame)
{
    struct source_level levels[MAX_INLINE_DEPTH];
    const size_t count = find_levels(frames, frame, false, levels);
    if (count <= 1) {
        frame->inlines = &frame->view.id;
        frame->inline_count = 1;
        return;
    }
    ph_frame_id *ids = arena_allocate(&frames->arena, count * sizeof *ids);
    for (size_t level = 0; level < count; level++) {
        const bool inlined = level + 1 < count;
        struct frame *part = add_level(frames, frame, level, inlined);
        if (inlined)
            part->symbol = part->perf_symbol = inlined_symbol(frames, part->view.module, levels[level].function);
        ids[level] = part->view.id;
    }
    frame->inlines = ids;
    frame->inline_count = (uint32_t)count;
}

const ph_frame_id *frames_inlines_of(struct frames *frames, ph_frame_id id, uint32_t *count)
{
    struct frame *frame = frames->by_id.items[id];
    if (!frame->inlines)
        expand_inlines(frames, frame);
    *count = frame->inline_count;
    return frame->inlines;
}

const ph_source *frames_source_of(struct frames *frames, ph_frame_id id)
{
    static const ph_source unknown = {.size = sizeof(ph_source), .file = ""};
    struct frame *frame = frames->by_id.items[id];
    if (frame->source)
        return frame->source;
    struct source_level levels[MAX_INLINE_DEPTH];
    if (find_levels(frames, frame, true, levels) <= frame->level)
        return frame->source = &unknown;
    const struct source_level *level = &levels[frame->level];
    ph_source *source = ARENA_NEW(&frames->arena, ph_source);
    *source = (ph_source){
        sizeof *source, level->line, level->file, level->column, level->discriminator, level->function_line, 0};
    return frame->source = source;
}

/* Quirks of binutils' addr2line, kept to match perf. The first time that a C++ function without a linkage name is the
 * innermost, it gets the name of the symbol around it. If both begin at one address, it keeps that name. */
static ph_symbol_id named_as_addr2line(struct frames *frames, const struct frame *frame, const ph_symbol *around,
                                       const struct source_level *level, bool is_innermost)
{
    const ph_symbol_id own = inlined_symbol(frames, frame->view.module, level->function);
    if (!level->scope)
        return around->id;
    if (!level->is_plain_name)
        return own;
    const ph_symbol_id earlier = number_map_get(&frames->perf_names, (uintptr_t)level->scope);
    if (earlier != NO_ID || !is_innermost)
        return earlier != NO_ID ? earlier : own;
    const uint64_t start = frames_link_address_of(frames, frame->view.id) - (frame->view.address - around->start);
    number_map_set(&frames->perf_names, (uintptr_t)level->scope, level->entry == start ? around->id : own);
    return around->id;
}

/* perf calls a level inlined whenever its name is not that of the symbol, even the last one. */
static ph_frame_id add_perf_level(struct frames *frames, const struct frame *frame, const ph_symbol *around,
                                  const struct source_level *levels, size_t level)
{
    const ph_symbol *named =
        frames_get_symbol(frames, named_as_addr2line(frames, frame, around, &levels[level], level == 0));
    const bool inlined = strcmp(named->name, around->name) != 0;
    struct frame *part = add_level(frames, frame, level, inlined);
    const struct symbol_match match = {named->id == PH_UNKNOWN ? "??" : named->name, named->linkage_name, around->start,
                                       around->length, (uint8_t)around->binding};
    part->symbol = part->perf_symbol = inlined ? frames_intern_symbol(frames, around->module, &match, 0) : around->id;
    return part->view.id;
}

const struct frame_list *frames_perf_inlines_of(struct frames *frames, ph_frame_id id)
{
    struct frame *frame = frames->by_id.items[id];
    if (frame->perf_inlines)
        return frame->perf_inlines;
    const ph_symbol *around = frames_get_symbol(frames, frames_perf_symbol_of(frames, id));
    struct source_level levels[MAX_INLINE_DEPTH];
    const size_t count = around->id == PH_UNKNOWN ? 0 : find_levels(frames, frame, false, levels);
    struct frame_list *list = arena_allocate(&frames->arena, sizeof *list + MAX(count, 1) * sizeof *list->ids);
    list->count = (uint32_t)MAX(count, 1);
    list->ids[0] = id;
    for (size_t level = 0; level < count; level++)
        list->ids[level] = add_perf_level(frames, frame, around, levels, level);
    return frame->perf_inlines = list;
}
