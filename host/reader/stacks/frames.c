#include "binary/binary.h"
#include "binary/demangle.h"
#include "stacks/frames_private.h"
#include "unwind/call_site.h"

enum { FIRST_SLOT_COUNT = 256 };

struct frame *frames_add(struct frames *frames, ph_module_id module, uint64_t address, uint32_t flags)
{
    struct frame *frame = ARENA_NEW(&frames->arena, struct frame);
    const ph_frame_id id = take_vacancy(&frames->vacant, frames->by_id.count);
    frame->view = (ph_frame){sizeof(ph_frame), id, address, module, flags};
    frame->symbol = frame->inside_call = NO_ID;
    *ARRAY_REACH(&frames->by_id, id) = frame;
    frames->next_id = next_vacancy(&frames->vacant, frames->by_id.count);
    return frame;
}

ph_symbol_id frames_intern_symbol(struct frames *frames, ph_module_id module, const struct symbol_match *match,
                                  uint16_t flags)
{
    const uint64_t hash = hash_bytes(match->linkage_name, strlen(match->linkage_name), hash_pair(module, match->start));
    EACH_CANDIDATE(id, &frames->symbol_index, hash) {
        const ph_symbol *known = frames->symbols.items[id];
        if (known->module == module && known->start == match->start && known->flags == flags &&
            strcmp(known->linkage_name, match->linkage_name) == 0)
            return id;
    }
    /* The name may lie in a mapped file, which can change. */
    const char *linkage_name = arena_string(&frames->arena, match->linkage_name);
    const char *name = match->name == match->linkage_name ? linkage_name : match->name;
    ph_symbol *symbol = ARENA_NEW(&frames->arena, ph_symbol);
    *symbol = (ph_symbol){sizeof *symbol, take_vacancy(&frames->vacant_symbols, frames->symbols.count),
                          name,           linkage_name,
                          match->start,   match->length,
                          module,         flags,
                          match->binding};
    if (!symbol->name) {
        AUTO_FREE char *plain = frames->demangle ? demangle(match->linkage_name) : NULL;
        symbol->name = plain ? arena_string(&frames->arena, plain) : linkage_name;
    }
    *ARRAY_REACH(&frames->symbols, symbol->id) = symbol;
    *ARRAY_REACH(&frames->foldings, symbol->id) = match->folding;
    hash_index_add(&frames->symbol_index, hash, symbol->id);
    return symbol->id;
}

struct frames *frames_new(struct machine *machine, struct symbolizer *symbolizer, bool demangle)
{
    struct frames *frames = NEW(struct frames);
    frames->machine = machine;
    frames->symbolizer = symbolizer;
    frames->demangle = demangle;
    frames->slots = must_allocate(FIRST_SLOT_COUNT, sizeof *frames->slots);
    frames->slot_mask = FIRST_SLOT_COUNT - 1;
    frames_intern_symbol(frames, PH_UNKNOWN, &(struct symbol_match){.name = "[unknown]", .linkage_name = "[unknown]"},
                         0);
    frames_intern(frames, machine->modules.by_id.items[PH_UNKNOWN], 0, 0);
    return frames;
}

void frames_free(struct frames *frames)
{
    free(frames->by_id.items);
    free(frames->vacant.items);
    free(frames->vacant_symbols.items);
    free(frames->slots);
    free(frames->symbols.items);
    free(frames->foldings.items);
    hash_index_free(&frames->symbol_index);
    free(frames->module_has_frames.items);
    free(frames->batches.items);
    free(frames->module_was_searched.items);
    free(frames->module_lacks_source.items);
    number_map_free(&frames->inlined_symbols);
    arena_free(&frames->arena);
    free(frames);
}

void frames_enable_prefetch(struct frames *frames)
{
    frames->prefetch = true;
}

enum lookup_depth frames_depth_asked(const struct frames *frames)
{
    return frames->depth_asked;
}

static struct frame_slot *home_of(const struct frames *frames, struct frame_key key)
{
    return &frames->slots[hash_pair(key.address, key.module_and_flags) & frames->slot_mask];
}

/* The key's slot, or the free one where it belongs. */
static inline struct frame_slot *slot_of(const struct frames *frames, struct frame_key key)
{
    struct frame_slot *slot = home_of(frames, key);
    while (slot->occupant && (slot->address != key.address || slot->module_and_flags != key.module_and_flags))
        slot = slot == frames->slots + frames->slot_mask ? frames->slots : slot + 1;
    return slot;
}

bool frames_have(const struct frames *frames, struct frame_key key)
{
    return slot_of(frames, key)->occupant;
}

struct frame *frames_plain_of(const struct frames *frames, const struct frame *frame)
{
    const struct frame_key key = {frame->view.address,
                                  frame->view.module << FRAME_FLAG_BITS | (frame->view.flags & ~PH_FRAME_INLINED)};
    return frames->by_id.items[slot_of(frames, key)->occupant - 1];
}

static void move_slots(struct frames *frames, size_t new_count)
{
    AUTO_FREE struct frame_slot *old = frames->slots;
    const size_t count = frames->slot_mask + 1;
    frames->slots = must_allocate_table(new_count, sizeof *old);
    frames->slot_mask = new_count - 1;
    for (size_t at = 0; at < count; at++)
        if (old[at].occupant)
            *slot_of(frames, (struct frame_key){old[at].address, old[at].module_and_flags}) = old[at];
}

void frames_keep_slots(struct frames *frames, const bool *marks)
{
    for (struct frame_slot *slot = frames->slots; slot <= frames->slots + frames->slot_mask; slot++) {
        if (slot->occupant && !marks[slot->occupant - 1]) {
            slot->occupant = 0;
            frames->slots_used--;
        }
    }
    move_slots(frames, frames->slot_mask + 1);
}

static NEVER_INLINE ph_frame_id add_new(struct frames *frames, struct frame_key key)
{
    const struct module *module = frames->machine->modules.by_id.items[key.module_and_flags >> FRAME_FLAG_BITS];
    bool *has_frames = ARRAY_REACH(&frames->module_has_frames, module->view.id);
    if (frames->prefetch && !*has_frames && module->kind != MODULE_NONE)
        symbolizer_prefetch(frames->symbolizer, module);
    *has_frames = true;
    const struct frame *frame =
        frames_add(frames, module->view.id, key.address, key.module_and_flags & ((1U << FRAME_FLAG_BITS) - 1));
    if (++frames->slots_used > frames->slot_mask - frames->slot_mask / 4)
        move_slots(frames, 2 * (frames->slot_mask + 1));
    *slot_of(frames, key) = (struct frame_slot){key.address, key.module_and_flags, frame->view.id + 1};
    if (frames->depth_asked && module->kind == MODULE_FILE)
        frames_catch_up(frames);
    return frame->view.id;
}

static inline ph_frame_id frame_of_key(struct frames *frames, struct frame_key key)
{
    const uint32_t occupant = slot_of(frames, key)->occupant;
    return LIKELY(occupant) ? occupant - 1 : add_new(frames, key);
}

void frames_of_keys(struct frames *frames, const struct frame_key *keys, size_t count, ph_frame_id *ids)
{
    enum { AHEAD = 16 };
    for (size_t at = 0; at < MIN(count, AHEAD); at++)
        __builtin_prefetch(home_of(frames, keys[at]));
    for (size_t at = 0; at < count; at++) {
        if (at + AHEAD < count)
            __builtin_prefetch(home_of(frames, keys[at + AHEAD]));
        ids[at] = frame_of_key(frames, keys[at]);
    }
}

ph_frame_id frames_intern(struct frames *frames, const struct module *module, uint64_t address, uint32_t flags)
{
    return frame_of_key(frames, frame_key_in(module, address, flags));
}

ph_frame_id frames_resolve(struct frames *frames, const struct thread *thread, unsigned mode, uint64_t address,
                           uint32_t flags)
{
    const struct mapping *mapping = machine_find_mapping(frames->machine, thread, mode, address);
    return frame_of_key(frames, frame_key_of(mapping, mode, address, flags));
}

size_t frames_count(const struct frames *frames)
{
    return frames->by_id.count;
}

ph_frame_id frames_next_id(const struct frames *frames)
{
    return (ph_frame_id)frames->next_id;
}

size_t frames_symbol_count(const struct frames *frames)
{
    return frames->symbols.count;
}

const ph_frame *frames_get(const struct frames *frames, ph_frame_id frame)
{
    return &frames->by_id.items[frame]->view;
}

void frames_prefetch(const struct frames *frames, ph_frame_id soon, ph_frame_id later)
{
    __builtin_prefetch(&frames->by_id.items[later]);
    __builtin_prefetch(&frames->by_id.items[soon]->view, 1);
    __builtin_prefetch(&frames->by_id.items[soon]->source, 1);
}

const ph_symbol *frames_get_symbol(const struct frames *frames, ph_symbol_id symbol)
{
    return frames->symbols.items[symbol];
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
    frames->names_may_change |= !*searched && module->kind == MODULE_PERF_MAP;
    *searched = true;
}

/* Some returns do go to the start of a symbol: to a signal's trampoline or a fiber's root, which no call precedes, and
 * in assembly that runs on from one label into the next. */
static bool find_return_target(struct frames *frames, const struct frame *frame, struct symbol_match *match)
{
    const struct module *module = module_of(frames, frame);
    struct symbol_match next;
    if (!symbolizer_find(frames->symbolizer, module, frame->view.address, &next))
        return false;
    const bool is_trampoline = starts_with(next.linkage_name, "__restore") || ends_with(next.linkage_name, "sigreturn");
    if (!is_trampoline && !(match->is_label && next.is_label) &&
        !follows_no_call(frames->symbolizer, module, frame->view.address))
        return false;
    *match = next;
    return true;
}

static bool is_in_latest_symbol(const struct frames *frames, const struct frame *frame, const struct module *module)
{
    const ph_symbol *latest = frames->symbols.items[frames->latest_symbol];
    return frames->latest_is_alone && latest->module == module->view.id && !module->shares_path &&
           lookup_address(frame) - latest->start < latest->length &&
           frame->view.address - latest->start < latest->length;
}

static ph_symbol_id find_symbol(struct frames *frames, const struct frame *frame)
{
    struct module *module = module_of(frames, frame);
    struct symbol_match match = {0};
    if (module->kind == MODULE_NONE)
        return PH_UNKNOWN;
    frames_note_lookup(frames, LOOK_UP_SYMBOLS);
    if (is_in_latest_symbol(frames, frame, module))
        return frames->latest_symbol;
    bool found = symbolizer_find(frames->symbolizer, module, lookup_address(frame), &match);
    if ((frame->view.flags & (PH_FRAME_RETURN | PH_FRAME_KERNEL)) == PH_FRAME_RETURN &&
        (!found || frame->view.address - match.start >= match.length))
        found |= find_return_target(frames, frame, &match);
    mark_searched(frames, module);
    if (!found)
        return PH_UNKNOWN;
    const ph_symbol *latest = frames->symbols.items[frames->latest_symbol];
    if (frames->latest_name != match.linkage_name || latest->start != match.start || latest->module != module->view.id)
        frames->latest_symbol = frames_intern_symbol(frames, module->view.id, &match, 0);
    frames->latest_name = match.linkage_name;
    frames->latest_is_alone = match.is_alone && frames->symbols.items[frames->latest_symbol]->length == match.length;
    return frames->latest_symbol;
}

ph_symbol_id frames_symbol_of(struct frames *frames, ph_frame_id id)
{
    struct frame *frame = frames->by_id.items[id];
    if (frame->symbol == NO_ID)
        frame->symbol = find_symbol(frames, frame);
    return frame->symbol;
}

ph_symbol_id frames_placed_symbol_of(struct frames *frames, ph_frame_id id)
{
    const struct frame *frame = frames->by_id.items[id];
    const ph_symbol *own = frames_get_symbol(frames, frames_symbol_of(frames, id));
    if (!(own->flags & PH_SYMBOL_INLINED))
        return own->id;
    const ph_symbol *holder = frames_get_symbol(frames, find_symbol(frames, frame));
    const struct symbol_match match = {.name = own->name,
                                       .linkage_name = own->linkage_name,
                                       .start = holder->id == PH_UNKNOWN ? frame->view.address : holder->start,
                                       .length = holder->length,
                                       .binding = (uint8_t)holder->binding};
    return frames_intern_symbol(frames, own->module, &match, 0);
}

ph_frame_id frames_as_no_return(struct frames *frames, ph_frame_id id, uint64_t address)
{
    const struct frame *frame = frames->by_id.items[id];
    return frames_intern(frames, module_of(frames, frame), address, frame->view.flags & ~PH_FRAME_RETURN);
}

ph_frame_id frames_inside_call(struct frames *frames, ph_frame_id id)
{
    struct frame *frame = frames->by_id.items[id];
    if (frame->inside_call == NO_ID) {
        const ph_frame_id call = frames_as_no_return(frames, id, lookup_address(frame));
        frame->inside_call = frames_symbol_of(frames, call) == frames_symbol_of(frames, id) ? call : id;
    }
    return frame->inside_call;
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

uint64_t frames_samples(const struct frames *frames, ph_frame_id frame)
{
    return frames->by_id.items[frame]->samples;
}

void frames_restart_counts(struct frames *frames)
{
    for (size_t id = 0; id < frames->by_id.count; id++) {
        struct frame *frame = frames->by_id.items[id];
        frame->was_sampled |= frame->samples > 0;
        frame->samples = 0;
    }
}

bool frames_module_was_searched(const struct frames *frames, ph_module_id module)
{
    return module < frames->module_was_searched.count && frames->module_was_searched.items[module];
}
