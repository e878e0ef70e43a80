#include "binary/dwarf/source.h"

#include <dwarf.h>

#include "binary/dwarf/debug_data.h"
#include "binary/dwarf/scopes.h"
#include "util/number_map.h"
#include "util/strings.h"

/* DW_AT_GNU_discriminator, which older headers lack. */
enum { CALL_DISCRIMINATOR = 0x2136 };

struct unit {
    /* With split data this is the skeleton, which has the line table. */
    Dwarf_Die entry;
    struct unit_scopes scopes;
    bool mangles_names;
};

struct source_index {
    /* NULL when the binary has no debug data. */
    struct debug_data *data;
    /* The values are the complements of the units' offsets: of several copies of a function, the linker keeps the
     * first. */
    struct range_table unit_ranges;
    bool every_unit_listed;
    ARRAY(struct unit) units;
    struct number_map unit_by_offset;
    struct strings paths;
};

static void release_index(void *attached)
{
    struct source_index *index = attached;
    for (size_t at = 0; at < index->units.count; at++)
        scopes_free(&index->units.items[at].scopes);
    free(index->units.items);
    number_map_free(&index->unit_by_offset);
    range_table_free(&index->unit_ranges);
    strings_free(&index->paths);
    debug_data_close(index->data);
    free(index);
}

static void list_units_from_aranges(struct source_index *index)
{
    Dwarf_Aranges *aranges;
    size_t count;
    if (dwarf_getaranges(debug_data_dwarf(index->data), &aranges, &count) != 0)
        return;
    for (size_t at = 0; at < count; at++) {
        Dwarf_Addr start;
        Dwarf_Word length;
        Dwarf_Off offset;
        if (dwarf_getarangeinfo(dwarf_onearange(aranges, at), &start, &length, &offset) == 0 && !is_dropped_code(start))
            range_table_add(&index->unit_ranges, start, start + length, ~offset);
    }
}

/* .debug_aranges may be missing, or cover only the units of some compilers. */
static void list_other_units(struct source_index *index)
{
    struct number_map listed = {0};
    for (size_t at = 0; at < index->unit_ranges.ranges.count; at++)
        number_map_set(&listed, ~index->unit_ranges.ranges.items[at].value, 0);
    Dwarf_Die entry;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(debug_data_dwarf(index->data), unit, &unit, NULL, NULL, &entry, NULL) == 0;)
        if (entry.addr && number_map_get(&listed, dwarf_dieoffset(&entry)) == NO_ID)
            add_code_ranges(&index->unit_ranges, &entry, ~dwarf_dieoffset(&entry));
    number_map_free(&listed);
    index->every_unit_listed = true;
}

static struct source_index *index_of(struct binary *binary)
{
    struct attachment *attachment = binary_attachment(binary, ATTACHMENT_DWARF);
    if (!attachment->data) {
        struct source_index *index = NEW(struct source_index);
        index->data = debug_data_open(binary, DEBUG_SOURCE);
        if (index->data)
            list_units_from_aranges(index);
        *attachment = (struct attachment){index, release_index};
    }
    return attachment->data;
}

static bool mangles_names(int language)
{
    return language != DW_LANG_C89 && language != DW_LANG_C && language != DW_LANG_C99 && language != DW_LANG_C11 &&
           language != DW_LANG_Mips_Assembler;
}

static struct unit *unit_at(struct source_index *index, uint64_t address)
{
    uint64_t complement;
    while (!range_table_find(&index->unit_ranges, address, &complement)) {
        if (!index->data || index->every_unit_listed)
            return NULL;
        list_other_units(index);
    }
    const uint32_t id = number_map_get(&index->unit_by_offset, ~complement);
    if (id != NO_ID)
        return &index->units.items[id];
    struct unit unit = {0};
    if (!dwarf_offdie(debug_data_dwarf(index->data), ~complement, &unit.entry))
        return NULL;
    unit.scopes.root = debug_data_full_unit(index->data, &unit.entry);
    unit.mangles_names = mangles_names(dwarf_srclang(&unit.scopes.root));
    number_map_set(&index->unit_by_offset, ~complement, (uint32_t)index->units.count);
    *ARRAY_PUSH(&index->units) = unit;
    return &index->units.items[index->units.count - 1];
}

/* libdw joins a file to its folder, but not that folder to the one in which the compiler ran. */
static const char *whole_path(struct source_index *index, struct unit *unit, const char *file)
{
    if (!file || file[0] == '/')
        return file ? file : "";
    Dwarf_Attribute attribute;
    const char *built_in = dwarf_formstring(dwarf_attr(&unit->entry, DW_AT_comp_dir, &attribute));
    if (!built_in || !built_in[0] || (starts_with(file, built_in) && file[strlen(built_in)] == '/'))
        return file;
    AUTO_FREE char *path = must_format("%s/%s", built_in, file);
    const uint32_t id = strings_intern(&index->paths, path);
    return index->paths.by_id.items[id];
}

static void place_of_address(struct source_index *index, struct unit *unit, uint64_t address,
                             struct source_level *level)
{
    Dwarf_Line *row = dwarf_getsrc_die(&unit->entry, address);
    int line;
    int column;
    if (!row || dwarf_lineno(row, &line) != 0 || dwarf_linecol(row, &column) != 0)
        return;
    level->file = whole_path(index, unit, dwarf_linesrc(row, NULL, NULL));
    level->line = (uint32_t)line;
    level->column = (uint32_t)column;
    dwarf_linediscriminator(row, &level->discriminator);
}

static uint32_t number_of(Dwarf_Die *entry, unsigned kind)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(entry, kind, &attribute), &number) == 0 ? (uint32_t)number : 0;
}

static void place_of_call(struct source_index *index, struct unit *unit, Dwarf_Die *call, struct source_level *level)
{
    Dwarf_Files *files;
    if (dwarf_hasattr(call, DW_AT_call_file) && dwarf_getsrcfiles(&unit->entry, &files, NULL) == 0)
        level->file = whole_path(index, unit, dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL));
    level->line = number_of(call, DW_AT_call_line);
    level->column = number_of(call, DW_AT_call_column);
    level->discriminator = number_of(call, CALL_DISCRIMINATOR);
}

static struct source_level level_of(const struct unit *unit, struct scope *scope, bool with_lines)
{
    struct source_level level = {.function = scope ? scope_name(scope) : "", .file = "", .scope = scope};
    int line;
    if (scope && with_lines && dwarf_decl_line(&scope->entry, &line) == 0)
        level.function_line = (uint32_t)line;
    level.is_plain_name = scope && !scope->has_linkage_name && unit->mangles_names;
    Dwarf_Addr base;
    Dwarf_Addr end;
    if (level.is_plain_name)
        dwarf_ranges(&scope->entry, 0, &base, &level.entry, &end);
    return level;
}

static size_t look_up(struct source_index *index, uint64_t address, bool with_lines, struct source_level *levels)
{
    struct unit *unit = unit_at(index, address);
    if (!unit)
        return 0;
    struct scope *scope = scopes_find(&unit->scopes, address);
    levels[0] = level_of(unit, scope, with_lines);
    if (with_lines) {
        debug_data_load_lines(index->data);
        place_of_address(index, unit, address, &levels[0]);
    }
    size_t count = 1;
    for (struct scope *holder; scope && (holder = scope_parent(scope)); scope = holder) {
        /* Past the limit the outer calls are left out, but never the function that holds them all. */
        count = MIN(count + 1, MAX_INLINE_DEPTH);
        levels[count - 1] = level_of(unit, holder, with_lines);
        if (with_lines)
            place_of_call(index, unit, &scope->entry, &levels[count - 1]);
    }
    return count;
}

size_t source_lookup(struct binary *binary, uint64_t link_address, bool with_lines,
                     struct source_level levels[static MAX_INLINE_DEPTH])
{
    binary_lock(binary);
    const size_t count = look_up(index_of(binary), link_address, with_lines, levels);
    binary_unlock(binary);
    return count;
}

/* Whether the line program has not named a file between the start of its sequence and an address. */
static bool file_is_implied(Dwarf_Lines *rows, size_t count, uint64_t address)
{
    bool implied = true;
    Dwarf_Addr at;
    for (size_t i = 0; i < count && dwarf_lineaddr(dwarf_onesrcline(rows, i), &at) == 0 && at <= address; i++) {
        Dwarf_Files *files;
        size_t file;
        bool ends_sequence;
        if (dwarf_line_file(dwarf_onesrcline(rows, i), &files, &file) != 0 ||
            dwarf_lineendsequence(dwarf_onesrcline(rows, i), &ends_sequence) != 0)
            return false;
        implied = ends_sequence || (implied && file == 1);
    }
    return implied;
}

static const char *mistaken_file(struct source_index *index, uint64_t address, const char *file)
{
    struct unit *unit = unit_at(index, address);
    Dwarf_Half version;
    Dwarf_Files *files;
    Dwarf_Lines *rows;
    size_t count;
    if (!unit || dwarf_cu_info(unit->entry.cu, &version, NULL, NULL, NULL, NULL, NULL, NULL) != 0 || version < 5 ||
        dwarf_getsrcfiles(&unit->entry, &files, NULL) != 0 || dwarf_getsrclines(&unit->entry, &rows, &count) != 0)
        return file;
    const char *own = whole_path(index, unit, dwarf_filesrc(files, 0, NULL, NULL));
    const char *first = whole_path(index, unit, dwarf_filesrc(files, 1, NULL, NULL));
    return strcmp(first, file) == 0 && strcmp(own, file) != 0 && file_is_implied(rows, count, address) ? own : file;
}

const char *source_file_as_addr2line(struct binary *binary, uint64_t link_address, const char *file)
{
    binary_lock(binary);
    file = mistaken_file(index_of(binary), link_address, file);
    binary_unlock(binary);
    return file;
}
