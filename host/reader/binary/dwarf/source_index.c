#include "binary/dwarf/source_index.h"

#include <dwarf.h>

#include "binary/binary_parts.h"

static void release(void *data)
{
    struct source_index *index = data;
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
    free(index->damage);
    pthread_mutex_destroy(&index->lock);
    free(index);
}

struct source_index *source_index_of(struct binary *binary)
{
    pthread_mutex_lock(&binary->source_lock);
    struct source_index *index = binary->source.data;
    if (!index) {
        index = NEW(struct source_index);
        index->binary = binary;
        pthread_mutex_init(&index->lock, NULL);
        binary->source = (struct attachment){index, release};
    }
    pthread_mutex_unlock(&binary->source_lock);
    return index;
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
                dwarf_tag(&entry) == DW_TAG_invalid ||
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

static void open_index(struct source_index *index)
{
    index->is_open = true;
    index->data = debug_data_open(index->binary, &index->failure);
    if (!index->data)
        return;
    const struct elf_file *file = debug_data_file(index->data);
    index->damage = must_format("the debug data of %s is damaged." DAMAGE_CURE, file->path);
    index->code_start = lowest_code_address(file);
    index->displacement = elf_file_displacement(binary_layout(index->binary), file);
    read_units(index, read_listed_units);
}

static struct unit *unit_at_offset(struct source_index *index, Dwarf_Off offset)
{
    const uint32_t id = number_map_get(&index->unit_by_offset, offset);
    if (id != NO_ID)
        return index->units.items[id];
    struct unit *unit = NEW(struct unit);
    unit->offset = offset;
    unit->scopes.code_start = index->code_start;
    pthread_mutex_init(&unit->lock, NULL);
    number_map_set(&index->unit_by_offset, offset, (uint32_t)index->units.count);
    return *ARRAY_PUSH(&index->units) = unit;
}

struct unit *source_index_find(struct source_index *index, uint64_t address, const char **failure)
{
    pthread_mutex_lock(&index->lock);
    if (!index->is_open)
        open_index(index);
    address -= index->displacement;
    uint64_t complement;
    bool found = range_table_find(&index->listed, address, &complement);
    if (!found && index->data) {
        if (!index->unlisted_were_read)
            read_units(index, read_unlisted_units);
        found = range_table_find(&index->unlisted, address, &complement);
    }
    struct unit *unit = found ? unit_at_offset(index, ~complement) : NULL;
    *failure = index->failure ?: !found && index->unlisted_are_damaged ? index->damage : NULL;
    pthread_mutex_unlock(&index->lock);
    return unit;
}
