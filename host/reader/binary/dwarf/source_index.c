#include "binary/dwarf/source_index.h"

#include <dwarf.h>

#include "binary/binary_parts.h"

static void release(void *data)
{
    struct source_index *index = data;
    if (index->answers && !binary_changed_file(index->binary, LOOK_CLOSELY))
        answers_save(index->answers);
    answers_free(index->answers);
    free(index->parked.items);
    for (size_t at = 0; at < index->units.count; at++) {
        struct unit *unit = index->units.items[at];
        scopes_free(&unit->scopes);
        line_table_free(unit->lines);
        free(unit->split_failure);
        pthread_mutex_destroy(&unit->lock);
        free(unit);
    }
    free(index->units.items);
    number_map_free(&index->unit_by_offset);
    range_table_free(&index->listed);
    range_table_free(&index->unlisted);
    debug_data_close(index->data);
    free(index->failure);
    free(index->open_failure);
    free(index->damage);
    pthread_mutex_destroy(&index->lock);
    free(index);
}

static void find_data(void *argument)
{
    /* Less is read as soon as the entry would be. */
    enum { SMALLEST_CACHED_SIZE = 64 << 10 };
    struct binary *binary = argument;
    struct source_index *index = NEW(struct source_index);
    index->binary = binary;
    pthread_mutex_init(&index->lock, NULL);
    index->data = debug_data_find(binary, &index->failure);
    const struct elf_file *file = index->data ? debug_data_file(index->data) : NULL;
    if (file)
        index->displacement = elf_file_displacement(binary_layout(binary), file);
    if (file && !index->failure)
        index->answers = answers_new(debug_section(file, "info").header.sh_size < SMALLEST_CACHED_SIZE
                                         ? (struct cache_entry){0}
                                         : debug_data_cache_entry(index->data, "answers"));
    binary->source = (struct attachment){index, release};
    binary->source_was_found = true;
}

struct source_index *source_index_of(struct binary *binary)
{
    background_once(binary->binary_cache->background, &binary->finding_source, find_data, binary);
    return binary->source.data;
}

/* Linkers give code that they removed the address 0 or 1, or its offset in its section. */
static uint64_t lowest_code_address(const struct elf_file *file)
{
    uint64_t lowest = UINT64_MAX;
    for (size_t at = 0; at < file->sections.count; at++) {
        const GElf_Shdr *header = &file->sections.items[at].header;
        if (header->sh_flags & SHF_EXECINSTR && header->sh_size > 0)
            lowest = MIN(lowest, header->sh_addr);
    }
    return lowest == UINT64_MAX ? 2 : MAX(lowest, 2);
}

/* If .debug_aranges is damaged, every unit is unlisted, and nothing is lost. */
static void read_listed_units(struct source_index *index, Dwarf *dwarf)
{
    Dwarf_Aranges *aranges;
    size_t count;
    if (dwarf_getaranges(dwarf, &aranges, &count) != 0)
        return;
    for (size_t at = 0; at < count; at++) {
        Dwarf_Addr start;
        Dwarf_Word length;
        Dwarf_Off offset;
        if (dwarf_getarangeinfo(dwarf_onearange(aranges, at), &start, &length, &offset) == 0 &&
            start >= index->code_start)
            range_table_add(&index->listed, start, start + length, ~offset);
    }
}

/* .debug_aranges may be missing, or cover only the units of some compilers. */
static void read_unlisted_units(struct source_index *index, Dwarf *dwarf)
{
    struct number_map listed = {0};
    for (size_t at = 0; at < index->listed.ranges.count; at++)
        number_map_set(&listed, ~index->listed.ranges.items[at].value, 0);
    Dwarf_Die entry;
    int ended;
    for (Dwarf_CU *unit = NULL; !(ended = dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &entry, NULL));) {
        if (!entry.addr)
            index->unlisted_are_damaged = true;
        else if (number_map_get(&listed, dwarf_dieoffset(&entry)) == NO_ID)
            index->unlisted_are_damaged |=
                !debug_data_load_root(index->data, &entry) || dwarf_tag(&entry) == DW_TAG_invalid ||
                !add_code_ranges(&index->unlisted, &entry, index->code_start, ~dwarf_dieoffset(&entry));
    }
    index->unlisted_are_damaged |= ended < 0;
    index->unlisted_were_read = true;
    number_map_free(&listed);
}

static void read_units(struct source_index *index, void (*read)(struct source_index *index, Dwarf *dwarf))
{
    struct debug_reader *reader = debug_data_borrow(index->data);
    read(index, reader->dwarf);
    debug_data_give_back(index->data, reader);
}

static void open_index(void *argument)
{
    struct source_index *index = argument;
    index->is_readable = debug_data_open(index->data, &index->open_failure);
    if (!index->is_readable)
        return;
    const struct elf_file *file = debug_data_file(index->data);
    index->damage = must_format("the debug data of %s is damaged." DAMAGE_CURE, file->path);
    index->code_start = lowest_code_address(file);
    read_units(index, read_listed_units);
}

void source_index_open(struct source_index *index)
{
    background_once(index->binary->binary_cache->background, &index->opening, open_index, index);
}

static struct unit *unit_at_offset(struct source_index *index, Dwarf_Off offset)
{
    const uint32_t id = number_map_get(&index->unit_by_offset, offset);
    if (id != NO_ID)
        return index->units.items[id];
    struct unit *unit = NEW(struct unit);
    unit->offset = offset;
    unit->scopes = (struct unit_scopes){index->data, index->code_start};
    pthread_mutex_init(&unit->lock, NULL);
    number_map_set(&index->unit_by_offset, offset, (uint32_t)index->units.count);
    return *ARRAY_PUSH(&index->units) = unit;
}

struct unit *source_index_find(struct source_index *index, uint64_t address, const char **failure)
{
    source_index_open(index);
    pthread_mutex_lock(&index->lock);
    uint64_t complement;
    bool found = range_table_find(&index->listed, address, &complement);
    if (!found && index->is_readable) {
        if (!index->unlisted_were_read)
            read_units(index, read_unlisted_units);
        found = range_table_find(&index->unlisted, address, &complement);
    }
    struct unit *unit = found ? unit_at_offset(index, ~complement) : NULL;
    *failure = index->open_failure ?: index->failure ?: !found && index->unlisted_are_damaged ? index->damage : NULL;
    pthread_mutex_unlock(&index->lock);
    return unit;
}
