#include "binary/dwarf/source_index.h"

#include <dwarf.h>

#include "binary/binary_parts.h"
#include "binary/dwarf/initial_length.h"
#include "binary/dwarf/prefetch.h"

static void save(void *data)
{
    struct source_index *index = data;
    /* libdw takes what it has no memory for as absent. */
    if (index->answers && answers_have_news(index->answers) && !unchecked_allocation_failed() &&
        !binary_changed_file(index->binary, LOOK_CLOSELY))
        answers_save(index->answers);
}

static void release(void *data)
{
    struct source_index *index = data;
    save(index);
    answers_free(index->answers);
    for (size_t at = 0; at < index->units.count; at++) {
        struct unit *unit = index->units.items[at];
        scopes_free(&unit->scopes);
        line_table_free(unit->lines);
        free(unit->split_failure);
        free(unit->parked.items);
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
    binary->source = (struct attachment){index, release, save};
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

/* One unit's part of .debug_aranges. False if it is damaged. */
static bool read_arange_set(struct source_index *index, struct cursor *sets)
{
    const uint8_t *start = sets->at;
    bool has_long_offsets;
    struct cursor in = cursor_part(sets, cursor_initial_length(sets, &has_long_offsets));
    const uint16_t version = cursor_u16(&in);
    const uint64_t unit = has_long_offsets ? cursor_u64(&in) : cursor_u32(&in);
    const size_t address_size = cursor_u8(&in);
    const bool has_segments = cursor_u8(&in);
    if (in.overran || version != 2 || has_segments || (address_size != 4 && address_size != 8) ||
        unit >= debug_data_entries_size(index->data))
        return false;
    cursor_bytes(&in, -(size_t)(in.at - start) % (2 * address_size));
    while (in.left) {
        const uint64_t first = address_size == 8 ? cursor_u64(&in) : cursor_u32(&in);
        const uint64_t length = address_size == 8 ? cursor_u64(&in) : cursor_u32(&in);
        if (first >= index->code_start)
            range_table_add(&index->listed, first, first + length, ~unit);
    }
    return !in.overran;
}

/* If .debug_aranges is damaged, every unit is unlisted, and nothing is lost. libdw would open each unit that it lists.
 */
static void read_listed_units(struct source_index *index)
{
    for (struct cursor sets = debug_data_aranges(index->data); sets.left;) {
        if (!read_arange_set(index, &sets)) {
            range_table_free(&index->listed);
            return;
        }
    }
}

/* .debug_aranges may be missing, or cover only the units of some compilers. */
static void read_unlisted_units(struct source_index *index)
{
    struct debug_reader *reader = debug_data_borrow(index->data);
    struct number_map listed = {0};
    for (size_t at = 0; at < index->listed.ranges.count; at++)
        number_map_set(&listed, ~index->listed.ranges.items[at].value, 0);
    Dwarf_Die entry;
    int ended;
    for (Dwarf_CU *unit = NULL; !(ended = dwarf_get_units(reader->dwarf, unit, &unit, NULL, NULL, &entry, NULL));) {
        const Dwarf_Off offset = entry.addr ? dwarf_dieoffset(&entry) - dwarf_cuoffset(&entry) : 0;
        if (!entry.addr)
            index->unlisted_are_damaged = true;
        else if (number_map_get(&listed, offset) == NO_ID)
            index->unlisted_are_damaged |= !debug_data_load_root(index->data, &entry) ||
                                           dwarf_tag(&entry) == DW_TAG_invalid ||
                                           !add_code_ranges(&index->unlisted, &entry, index->code_start, ~offset);
    }
    index->unlisted_are_damaged |= ended < 0;
    index->unlisted_were_read = true;
    number_map_free(&listed);
    debug_data_give_back(index->data, reader);
}

static void while_unpacking(void *argument)
{
    read_listed_units(argument);
    source_prepare_queued(argument);
}

static void open_index(void *argument)
{
    struct source_index *index = argument;
    const struct elf_file *file = debug_data_file(index->data);
    index->damage = must_format("the debug data of %s is damaged." DAMAGE_CURE, file->path);
    index->code_start = lowest_code_address(file);
    index->is_readable =
        debug_data_open(index->data, (struct early_work){while_unpacking, index}, &index->open_failure);
    if (!index->is_readable)
        range_table_free(&index->listed);
    else if (!index->listed.ranges.count)
        read_listed_units(index);
    index->is_open = true;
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

static struct unit *unit_in(struct source_index *index, struct range_table *units, uint64_t address)
{
    uint64_t complement;
    return range_table_find(units, address, &complement) ? unit_at_offset(index, ~complement) : NULL;
}

struct unit *source_index_find_listed(struct source_index *index, uint64_t address)
{
    return unit_in(index, &index->listed, address);
}

struct unit *source_index_find(struct source_index *index, uint64_t address, const char **failure)
{
    source_index_open(index);
    pthread_mutex_lock(&index->lock);
    struct unit *unit = source_index_find_listed(index, address);
    if (!unit && index->is_readable && !index->unlisted_were_read)
        read_unlisted_units(index);
    unit = unit ?: unit_in(index, &index->unlisted, address);
    *failure = index->open_failure ?: index->failure ?: !unit && index->unlisted_are_damaged ? index->damage : NULL;
    pthread_mutex_unlock(&index->lock);
    return unit;
}
