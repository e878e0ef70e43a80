/* The frames of the functions that are inlined at a frame's address, and their places in the source. */
#include "binary/dwarf/source.h"
#include "stacks/frames_private.h"
#include "symbols/jit/jitdump_provider.h"

/* The debug data of folded functions is that of any one of them. Only what holds for all of them is kept. */
static size_t keep_common_levels(struct frames *frames, const struct frame *frame, struct source_level *levels,
                                 size_t count)
{
    const ph_symbol_id symbol = frames_symbol_of(frames, frame->view.id);
    const enum folding folding = frames->foldings.items[symbol];
    if (folding == NOT_FOLDED)
        return count;
    levels[0] = levels[count - 1];
    return folding == FOLDED_INSTANCES;
}

static size_t find_levels(struct frames *frames, const struct frame *frame, bool with_lines,
                          struct source_level *levels)
{
    const struct module *module = module_of(frames, frame);
    frames_note_lookup(frames, with_lines ? LOOK_UP_LINES : LOOK_UP_INLINES);
    struct jit_line jit;
    if (module->kind == MODULE_NONE)
        return 0;
    if (with_lines && jitdump_line_at(frames->symbolizer, module, lookup_address(frame), &jit)) {
        levels[0] = (struct source_level){.function = "", .file = jit.file, .line = jit.line};
        return 1;
    }
    /* A module may get another file when it turns out to share its path. */
    bool *lacks_source = ARRAY_REACH(&frames->module_lacks_source, module->view.id);
    struct binary *binary =
        *lacks_source && !module->shares_path ? NULL : symbolizer_binary(frames->symbolizer, module);
    uint64_t link_address;
    *lacks_source = !binary && (*lacks_source || module->kind == MODULE_FILE);
    if (!binary || !symbolizer_link_address(frames->symbolizer, module, lookup_address(frame), &link_address))
        return 0;
    if (frames->before_reading && !source_is_known(binary, link_address, with_lines))
        frames->before_reading(frames->reading_context);
    const size_t count = source_lookup(binary, link_address, with_lines, frames->machine->recording->account, levels);
    *lacks_source = !count && source_is_absent(binary);
    return count > 1 || (count && with_lines) ? keep_common_levels(frames, frame, levels, count) : count;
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
        part->symbol = inlined ? inlined_symbol(frames, part->view.module, levels[level].function) : frame->symbol;
        ids[level] = part->view.id;
    }
    frame->inlines = ids;
    frame->inline_count = (uint16_t)count;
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
