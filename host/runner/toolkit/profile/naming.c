#include "toolkit/profile/naming.h"

#include "binary/elf_file.h"
#include "util/sort.h"

static uint32_t string_id(const struct naming *naming, const char *string)
{
    return strings_intern(&naming->profile->strings, string);
}

/* The id of a string that keeps its address and its text while the recording is named. */
static uint32_t lasting_string_id(struct naming *naming, const char *string)
{
    uint32_t id = number_map_get(&naming->string_by_address, (uintptr_t)string);
    if (id == NO_ID)
        number_map_set(&naming->string_by_address, (uintptr_t)string, id = string_id(naming, string));
    return id;
}

static struct place bare_place(struct naming *naming, const char *function)
{
    const uint32_t none = lasting_string_id(naming, "");
    return (struct place){lasting_string_id(naming, function), none, none, none, none, .flags = 0};
}

static uint32_t place_id(const struct naming *naming, struct place place)
{
    return tuples_intern(&naming->profile->places, &place, sizeof place);
}

static uint32_t build_id_of(struct naming *naming, const struct module *module)
{
    uint32_t *known = ARRAY_REACH(&naming->build_id_of_module, module->view.id);
    if (!*known) {
        struct build_id id = {.size = (uint8_t)MIN(module->view.build_id_size, BUILD_ID_CAPACITY)};
        if (id.size)
            memcpy(id.bytes, module->view.build_id, id.size);
        *known = string_id(naming, build_id_text(&id).digits) + 1;
    }
    return *known - 1;
}

static void add_line(struct naming *naming, const ph_frame *frame, const struct module *module, struct place *place)
{
    struct frames *frames = naming->session->frames;
    const ph_source *source = frames_source_of(frames, frame->id);
    /* A caller's address should lie in its call, and not in the instruction that follows. */
    const uint64_t address = frame->address - (frame->flags & PH_FRAME_RETURN && frame->address);
    place->build_id = build_id_of(naming, module);
    place->linkage_name =
        lasting_string_id(naming, frames_get_symbol(frames, frames_symbol_of(frames, frame->id))->linkage_name);
    place->file = lasting_string_id(naming, source->file);
    place->function_line = source->function_line;
    place->line = source->line;
    place->address_high = (uint32_t)(address >> 32);
    place->address_low = (uint32_t)address;
    if (frame->module == PH_UNKNOWN || module->view.flags & (PH_MODULE_KERNEL | PH_MODULE_ANONYMOUS))
        return;
    place->flags |= PLACE_IN_FILE;
    place->code_offset = module->code_offset <= UINT32_MAX ? (uint32_t)module->code_offset : 0;
}

static uint32_t look_up_place(struct naming *naming, const ph_frame *frame, ph_symbol_id symbol)
{
    const struct module *module = naming->session->machine->modules.by_id.items[frame->module];
    struct place place = bare_place(naming, frames_get_symbol(naming->session->frames, symbol)->name);
    if (frame->module != PH_UNKNOWN)
        place.module = lasting_string_id(naming, module->view.path);
    place.flags =
        (frame->flags & PH_FRAME_KERNEL ? PLACE_KERNEL : 0) | (frame->flags & PH_FRAME_INLINED ? PLACE_INLINED : 0);
    if (naming->lines)
        add_line(naming, frame, module, &place);
    return place_id(naming, place);
}

static uint32_t place_of(struct naming *naming, ph_frame_id id)
{
    const ph_frame *frame = frames_get(naming->session->frames, id);
    const ph_symbol_id symbol = frames_symbol_of(naming->session->frames, id);
    if (naming->lines || symbol == PH_UNKNOWN)
        return look_up_place(naming, frame, symbol);
    uint32_t *known = ARRAY_REACH(&naming->place_of_symbol, symbol);
    if (!*known)
        *known = look_up_place(naming, frame, symbol) + 1;
    return *known - 1;
}

static NEVER_INLINE struct expansion expand(struct naming *naming, ph_frame_id frame)
{
    struct frames *frames = naming->session->frames;
    uint32_t count = 1;
    const ph_frame_id *levels = naming->session->settings->inlines ? frames_inlines_of(frames, frame, &count) : &frame;
    struct expansion expansion = {(uint32_t)naming->inlined_places.count, (uint16_t)count,
                                  stacks_is_entry_stub(naming->session->stacks, frame)};
    if (count == 1)
        expansion.first = place_of(naming, levels[0]);
    for (uint32_t level = count; count > 1 && level--;) {
        const uint32_t place = place_of(naming, levels[level]);
        *ARRAY_PUSH(&naming->inlined_places) = place;
    }
    return *ARRAY_REACH(&naming->of_frame, frame) = expansion;
}

static inline struct expansion expansion_of(struct naming *naming, ph_frame_id frame)
{
    return LIKELY(frame < naming->of_frame.count && naming->of_frame.items[frame].count) ? naming->of_frame.items[frame]
                                                                                         : expand(naming, frame);
}

void naming_expect(struct naming *naming, ph_stack_id stack)
{
    uint32_t count;
    const ph_frame_id *frames = stacks_plain_frames(naming->session->stacks, stack, &count);
    (void)ARRAY_REACH(&naming->is_expected, frames_count(naming->session->frames) - 1);
    bool *is_expected = naming->is_expected.items;
    for (uint32_t at = 0; at < count; at++)
        is_expected[frames[at]] = true;
}

void name_expected_frames(struct naming *naming)
{
    enum { ADDRESS_BITS = 40, AHEAD = 8 };
    AUTO_FREE struct keyed *order = must_resize(NULL, naming->is_expected.count, sizeof *order);
    size_t count = 0;
    for (ph_frame_id id = 0; id < naming->is_expected.count; id++) {
        /* A short interval has few of the frames. */
        const bool *next = memchr(naming->is_expected.items + id, true, naming->is_expected.count - id);
        if (!next)
            break;
        id = (ph_frame_id)(next - naming->is_expected.items);
        const ph_frame *frame = frames_get(naming->session->frames, id);
        order[count++] =
            (struct keyed){(uint64_t)frame->module << ADDRESS_BITS | frame->address % (1ULL << ADDRESS_BITS), id};
    }
    sort_by_key(order, count);
    /* Better to help than to wait for the one job that the first frame needs. */
    background_drain(naming->session->background);
    (void)ARRAY_REACH(&naming->of_frame, naming->is_expected.count);
    for (size_t at = 0; at < count; at++) {
        if (at + AHEAD < count) {
            frames_prefetch(naming->session->frames, order[at + AHEAD / 2].id, order[at + AHEAD].id);
            __builtin_prefetch(&naming->of_frame.items[order[at + AHEAD].id], 1);
        }
        expansion_of(naming, order[at].id);
    }
}

static void add_mark(struct naming *naming, const char *name)
{
    const uint32_t place = place_id(naming, bare_place(naming, name));
    *ARRAY_PUSH(&naming->scratch) = place;
}

static void gather_places(struct naming *naming, ph_stack_id stack)
{
    struct stacks *stacks = naming->session->stacks;
    id_array *places = &naming->scratch;
    uint32_t count;
    const ph_frame_id *frames = stacks_plain_frames(stacks, stack, &count);
    places->count = 0;
    if (count && ph_stack_end_is_cut(stacks_end(stacks, stack)))
        add_mark(naming, PH_TRUNCATED_NAME);
    ARRAY_RESERVE(places, places->count + count);
    size_t next = places->count;
    for (struct expansion callee = count ? expansion_of(naming, frames[count - 1]) : (struct expansion){0}; count--;) {
        struct expansion expansion = callee;
        if (count && UNLIKELY((callee = expansion_of(naming, frames[count - 1])).is_entry_stub))
            expansion = expansion_of(naming, stacks_corrected_frame(stacks, frames[count], frames[count - 1]));
        if (LIKELY(expansion.count == 1)) {
            places->items[next++] = expansion.first;
            continue;
        }
        ARRAY_RESERVE(places, next + expansion.count + count);
        memcpy(places->items + next, naming->inlined_places.items + expansion.first,
               expansion.count * sizeof(uint32_t));
        next += expansion.count;
    }
    places->count = next;
}

static uint32_t intern_places(struct naming *naming)
{
    return tuples_intern(&naming->profile->stacks, naming->scratch.items, naming->scratch.count * sizeof(uint32_t));
}

uint32_t name_stack(struct naming *naming, ph_stack_id stack)
{
    uint32_t *known = ARRAY_REACH(&naming->stack_of_stack, stack);
    if (*known)
        return *known - 1;
    gather_places(naming, stack);
    if (!naming->scratch.count)
        add_mark(naming, UNKNOWN_NAME);
    *known = intern_places(naming) + 1;
    return *known - 1;
}

uint32_t name_preempted_stack(struct naming *naming, ph_stack_id stack)
{
    gather_places(naming, stack);
    add_mark(naming, "[waiting for a CPU]");
    return intern_places(naming);
}

void naming_free(struct naming *naming)
{
    free(naming->is_expected.items);
    free(naming->of_frame.items);
    free(naming->place_of_symbol.items);
    free(naming->stack_of_stack.items);
    free(naming->inlined_places.items);
    free(naming->scratch.items);
    free(naming->build_id_of_module.items);
    number_map_free(&naming->string_by_address);
}
