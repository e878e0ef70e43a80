#include "symbols/frames.h"

#include "symbols/demangle.h"
#include "symbols/source.h"

struct frame {
    ph_frame view;
    /* NO_ID until asked for. */
    ph_symbol_id symbol;
    ph_symbol_id perf_symbol;
    /* Which of the functions at its address it is, from the innermost. Only frames_inlines_of makes others than 0. */
    uint32_t level;
    uint32_t inline_count;
    const ph_frame_id *inlines;
    const ph_source *source;
    uint64_t samples;
};

struct frames {
    struct machine *machine;
    struct symbolizer *symbolizer;
    bool demangle;
    bool prefetch;
    ARRAY(struct frame *) by_id;
    struct hash_index index;
    ARRAY(ph_symbol *) symbols;
    struct hash_index symbol_index;
    ARRAY(bool) module_has_frames;
    ARRAY(bool) module_was_searched;
    struct arena arena;
};

static struct frame *add_frame(struct frames *frames, ph_module_id module, uint64_t address, uint32_t flags)
{
    struct frame *frame = ARENA_NEW(&frames->arena, struct frame);
    frame->view = (ph_frame){sizeof(ph_frame), (ph_frame_id)frames->by_id.count, address, module, flags};
    frame->symbol = frame->perf_symbol = NO_ID;
    *ARRAY_PUSH(&frames->by_id) = frame;
    return frame;
}

static ph_symbol_id intern_symbol(struct frames *frames, ph_module_id module, const struct symbol_match *match,
                                  uint16_t flags)
{
    const uint64_t hash = hash_bytes(match->linkage_name, strlen(match->linkage_name), hash_pair(module, match->start));
    EACH_CANDIDATE(id, &frames->symbol_index, hash) {
        const ph_symbol *known = frames->symbols.items[id];
        if (known->module == module && known->start == match->start && known->flags == flags &&
            strcmp(known->linkage_name, match->linkage_name) == 0)
            return id;
    }
    ph_symbol *symbol = ARENA_NEW(&frames->arena, ph_symbol);
    *symbol = (ph_symbol){sizeof *symbol, (ph_symbol_id)frames->symbols.count,
                          match->name,    match->linkage_name,
                          match->start,   match->length,
                          module,         flags,
                          match->binding};
    if (!symbol->name) {
        AUTO_FREE char *plain = frames->demangle ? demangle(match->linkage_name) : NULL;
        symbol->name = plain ? arena_string(&frames->arena, plain) : match->linkage_name;
    }
    *ARRAY_PUSH(&frames->symbols) = symbol;
    hash_index_add(&frames->symbol_index, hash, symbol->id);
    return symbol->id;
}

struct frames *frames_new(struct machine *machine, struct symbolizer *symbolizer, bool demangle)
{
    struct frames *frames = NEW(struct frames);
    frames->machine = machine;
    frames->symbolizer = symbolizer;
    frames->demangle = demangle;
    intern_symbol(frames, PH_UNKNOWN, &(struct symbol_match){.name = "[unknown]", .linkage_name = "[unknown]"}, 0);
    frames_intern(frames, machine->modules.by_id.items[PH_UNKNOWN], 0, 0);
    return frames;
}

void frames_free(struct frames *frames)
{
    free(frames->by_id.items);
    hash_index_free(&frames->index);
    free(frames->symbols.items);
    hash_index_free(&frames->symbol_index);
    free(frames->module_has_frames.items);
    free(frames->module_was_searched.items);
    arena_free(&frames->arena);
    free(frames);
}

void frames_enable_prefetch(struct frames *frames)
{
    frames->prefetch = true;
}

ph_frame_id frames_intern(struct frames *frames, const struct module *module, uint64_t address, uint32_t flags)
{
    flags |= module->view.flags & PH_MODULE_KERNEL ? PH_FRAME_KERNEL : 0;
    const uint64_t hash = hash_pair(address, (uint64_t)module->view.id << 32 | flags);
    EACH_CANDIDATE(id, &frames->index, hash) {
        const ph_frame *known = &frames->by_id.items[id]->view;
        if (known->address == address && known->module == module->view.id && known->flags == flags)
            return id;
    }
    bool *has_frames = ARRAY_REACH(&frames->module_has_frames, module->view.id);
    if (frames->prefetch && !*has_frames && module->kind != MODULE_NONE)
        symbolizer_prefetch(frames->symbolizer, module);
    *has_frames = true;
    const ph_frame_id id = add_frame(frames, module->view.id, address, flags)->view.id;
    hash_index_add(&frames->index, hash, id);
    return id;
}

ph_frame_id frames_resolve(struct frames *frames, const struct thread *thread, unsigned mode, uint64_t address,
                           uint32_t flags)
{
    const struct mapping *mapping = machine_find_mapping(frames->machine, thread, mode, address);
    if (mapping)
        return frames_intern(frames, mapping->module, address + mapping->bias, flags);
    flags |= mode == PH_MODE_KERNEL ? PH_FRAME_KERNEL : 0;
    return frames_intern(frames, frames->machine->modules.by_id.items[PH_UNKNOWN], address, flags);
}

size_t frames_count(const struct frames *frames)
{
    return frames->by_id.count;
}

size_t frames_symbol_count(const struct frames *frames)
{
    return frames->symbols.count;
}

const ph_frame *frames_get(const struct frames *frames, ph_frame_id frame)
{
    return &frames->by_id.items[frame]->view;
}

const ph_symbol *frames_get_symbol(const struct frames *frames, ph_symbol_id symbol)
{
    return frames->symbols.items[symbol];
}

static struct module *module_of(const struct frames *frames, const struct frame *frame)
{
    return frames->machine->modules.by_id.items[frame->view.module];
}

static uint64_t lookup_address(const struct frame *frame)
{
    return frame->view.address - (frame->view.flags & PH_FRAME_RETURN && frame->view.address);
}

/* A recording without build ids learns them from the files that are found. */
static void mark_searched(struct frames *frames, struct module *module)
{
    bool *searched = ARRAY_REACH(&frames->module_was_searched, module->view.id);
    const bool lacks_id = !*searched && !module->view.build_id_size && module->kind == MODULE_FILE;
    const struct binary *binary = lacks_id ? symbolizer_binary(frames->symbolizer, module) : NULL;
    if (binary) {
        module->view.build_id = binary_build_id(binary)->bytes;
        module->view.build_id_size = binary_build_id(binary)->size;
    }
    *searched = true;
}

static ph_symbol_id find_symbol(struct frames *frames, const struct frame *frame, bool as_perf)
{
    struct module *module = module_of(frames, frame);
    struct symbol_match match;
    if (module->kind == MODULE_NONE)
        return PH_UNKNOWN;
    const bool found = (as_perf ? symbolizer_find_as_perf : symbolizer_find)(frames->symbolizer, module,
                                                                             lookup_address(frame), &match);
    mark_searched(frames, module);
    return found ? intern_symbol(frames, module->view.id, &match, 0) : PH_UNKNOWN;
}

ph_symbol_id frames_symbol_of(struct frames *frames, ph_frame_id id)
{
    struct frame *frame = frames->by_id.items[id];
    if (frame->symbol == NO_ID)
        frame->symbol = find_symbol(frames, frame, false);
    return frame->symbol;
}

ph_symbol_id frames_perf_symbol_of(struct frames *frames, ph_frame_id id)
{
    struct frame *frame = frames->by_id.items[id];
    if (frame->perf_symbol == NO_ID)
        frame->perf_symbol = find_symbol(frames, frame, true);
    return frame->perf_symbol;
}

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
    for (uint32_t level = 0; level < count; level++) {
        const bool inlined = level + 1 < count;
        struct frame *part = add_frame(frames, frame->view.module, frame->view.address,
                                       frame->view.flags | (inlined ? PH_FRAME_INLINED : 0));
        part->level = level;
        part->inlines = &part->view.id;
        part->inline_count = 1;
        const struct symbol_match match = {.linkage_name = levels[level].function};
        if (inlined)
            part->symbol = part->perf_symbol =
                *match.linkage_name ? intern_symbol(frames, part->view.module, &match, PH_SYMBOL_INLINED) : PH_UNKNOWN;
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

uint64_t frames_link_address_of(struct frames *frames, ph_frame_id id)
{
    const struct frame *frame = frames->by_id.items[id];
    const struct module *module = module_of(frames, frame);
    uint64_t link_address;
    if (module->kind == MODULE_NONE ||
        !symbolizer_link_address(frames->symbolizer, module, lookup_address(frame), &link_address))
        return 0;
    return link_address + (frame->view.address - lookup_address(frame));
}

void frames_count_sample(struct frames *frames, ph_frame_id frame)
{
    frames->by_id.items[frame]->samples++;
}

void frames_add_samples_by_module(const struct frames *frames, uint64_t *by_module)
{
    for (size_t at = 0; at < frames->by_id.count; at++)
        by_module[frames->by_id.items[at]->view.module] += frames->by_id.items[at]->samples;
}

bool frames_module_was_searched(const struct frames *frames, ph_module_id module)
{
    return module < frames->module_was_searched.count && frames->module_was_searched.items[module];
}
