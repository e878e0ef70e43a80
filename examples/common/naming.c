/* Looking up the names of stacks. */
#include "naming.h"

static uint32_t string_id(ph_host *host, struct profile *profile, const char *string)
{
    return ph_dictionary_name_id(host, &profile->strings, string);
}

static uint32_t place_id(ph_host *host, struct profile *profile, struct place place)
{
    return ph_dictionary_id(host, &profile->places, &place, sizeof place);
}

static struct place bare_place(ph_host *host, struct profile *profile, const char *function)
{
    const uint32_t none = string_id(host, profile, "");
    return (struct place){string_id(host, profile, function), none, none, none, none, .flags = 0};
}

static uint32_t build_id_string(ph_host *host, struct profile *profile, const ph_module *module)
{
    enum { LONGEST_BUILD_ID = 64 };
    char hex[2 * LONGEST_BUILD_ID];
    size_t length = 0;
    for (size_t at = 0; at < module->build_id_size && at < LONGEST_BUILD_ID; at++) {
        hex[length++] = "0123456789abcdef"[module->build_id[at] >> 4];
        hex[length++] = "0123456789abcdef"[module->build_id[at] & 15];
    }
    return ph_dictionary_id(host, &profile->strings, hex, length);
}

static void add_line(ph_host *host, struct profile *profile, const ph_frame *frame, struct place *place)
{
    const ph_source *source = host->frame_source(host, frame->id);
    const ph_module *module = host->module(host, frame->module);
    /* A caller's address should lie in its call, and not in the instruction that follows. */
    const uint64_t address = frame->address - (frame->flags & PH_FRAME_RETURN && frame->address);
    place->build_id = build_id_string(host, profile, module);
    place->linkage_name =
        string_id(host, profile, host->symbol(host, host->frame_symbol(host, frame->id))->linkage_name);
    place->file = string_id(host, profile, source->file);
    place->function_line = source->function_line;
    place->line = source->line;
    place->address_high = (uint32_t)(address >> 32);
    place->address_low = (uint32_t)address;
    if (frame->module != PH_UNKNOWN && !(module->flags & (PH_MODULE_KERNEL | PH_MODULE_ANONYMOUS)))
        place->flags |= PLACE_IN_FILE;
}

static uint32_t name_frame(ph_host *host, const struct naming *naming, struct profile *profile, ph_frame_id id)
{
    const ph_frame *frame = host->frame(host, id);
    struct place place = bare_place(host, profile, ph_frame_name(host, id));
    if (frame->module != PH_UNKNOWN)
        place.module = string_id(host, profile, host->module(host, frame->module)->path);
    place.flags =
        (frame->flags & PH_FRAME_KERNEL ? PLACE_KERNEL : 0) | (frame->flags & PH_FRAME_INLINED ? PLACE_INLINED : 0);
    if (naming->lines)
        add_line(host, profile, frame, &place);
    return place_id(host, profile, place);
}

static uint32_t place_of(ph_host *host, struct naming *naming, struct profile *profile, ph_frame_id frame)
{
    uint32_t *known = PH_ROW(host, &naming->place_of_frame, frame);
    if (!*known)
        *known = name_frame(host, naming, profile, frame) + 1;
    return *known - 1;
}

static bool was_cut(ph_host *host, ph_stack_id stack)
{
    const uint32_t end = host->stack_end(host, stack);
    return end != PH_END_AS_RECORDED && end != PH_END_ROOT;
}

static uint32_t look_up_stack(ph_host *host, struct naming *naming, struct profile *profile, ph_stack_id stack)
{
    uint32_t count = 0;
    const ph_frame_id *frames = host->stack_frames(host, stack, 0, &count);
    PH_ROW(host, &naming->scratch, count);
    uint32_t *places = naming->scratch.rows;
    size_t depth = 0;
    if (count == 0)
        places[depth++] = place_id(host, profile, bare_place(host, profile, UNKNOWN_NAME));
    else if (naming->mark_cut && was_cut(host, stack))
        places[depth++] = place_id(host, profile, bare_place(host, profile, "[truncated]"));
    while (count)
        places[depth++] = place_of(host, naming, profile, frames[--count]);
    return ph_dictionary_id(host, &profile->stacks, places, depth * sizeof *places);
}

uint32_t name_stack(ph_host *host, struct naming *naming, struct profile *profile, ph_stack_id stack)
{
    uint32_t *known = PH_ROW(host, &naming->stack_of_stack, stack);
    if (!*known)
        *known = look_up_stack(host, naming, profile, stack) + 1;
    return *known - 1;
}
