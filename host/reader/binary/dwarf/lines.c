#include "binary/dwarf/lines.h"

#include <dwarf.h>

#include "binary/dwarf/initial_length.h"
#include "util/arena.h"
#include "util/leb128.h"
#include "util/range_table.h"
#include "util/sort.h"

struct file_entry {
    const char *name;
    uint64_t folder;
    /* NULL for none. */
    const uint8_t *md5;
    /* NULL until it is asked for. */
    const char *path;
};

typedef ARRAY(struct file_entry) entry_list;

struct line_table {
    const char *built_in;
    entry_list folders;
    entry_list files;
    struct arena paths;
    ARRAY(struct line_row) rows;
    /* Where in `rows` each sequence starts, and last their number. */
    ARRAY(size_t) sequence_starts;
    /* The values are the complements of the sequences' numbers, so that the first of several copies wins. */
    struct range_table sequences;
};

struct header {
    const struct line_sections *sections;
    bool has_long_offsets;
    uint8_t instruction_size;
    int8_t line_base;
    uint8_t line_range;
    uint8_t opcode_base;
    /* How many operands each standard opcode has, from opcode 1. */
    const uint8_t *operand_counts;
};

static uint64_t read_offset(const struct header *header, struct cursor *in)
{
    return header->has_long_offsets ? cursor_u64(in) : cursor_u32(in);
}

static const char *read_string_in(struct bytes strings, const struct header *header, struct cursor *in)
{
    struct cursor string = cursor_over(strings.data, strings.size, false);
    cursor_bytes(&string, read_offset(header, in));
    in->overran |= !dwarf_file_load_string(header->sections->file, (const char *)string.at);
    const char *text = cursor_string(&string);
    in->overran |= string.overran;
    return text;
}

/* Reads one field of a folder or a file, into `*text` or as the result. */
static uint64_t read_form(const struct header *header, struct cursor *in, uint64_t form, const char **text)
{
    switch (form) {
    case DW_FORM_string:
        *text = cursor_string(in);
        return 0;
    case DW_FORM_line_strp:
        *text = read_string_in(header->sections->line_strings, header, in);
        return 0;
    case DW_FORM_strp:
        *text = read_string_in(header->sections->strings, header, in);
        return 0;
    case DW_FORM_udata:
        return cursor_uleb128(in);
    case DW_FORM_data1:
        return cursor_u8(in);
    case DW_FORM_data2:
        return cursor_u16(in);
    case DW_FORM_data4:
        return cursor_u32(in);
    case DW_FORM_data8:
        return cursor_u64(in);
    case DW_FORM_data16:
        cursor_bytes(in, 16);
        return 0;
    case DW_FORM_block:
        cursor_bytes(in, cursor_uleb128(in));
        return 0;
    default:
        in->overran = true;
        return 0;
    }
}

/* In DWARF 5 a list begins with the fields that each of its entries has. */
static void read_described_entries(const struct header *header, struct cursor *in, entry_list *entries)
{
    const unsigned field_count = cursor_u8(in);
    const struct cursor description = *in;
    for (unsigned at = 0; at < 2 * field_count; at++)
        cursor_uleb128(in);
    const uint64_t count = cursor_uleb128(in);
    in->overran |= count > 0 && field_count == 0;
    while (entries->count < count && !in->overran) {
        struct file_entry entry = {.name = ""};
        struct cursor fields = description;
        for (unsigned at = 0; at < field_count; at++) {
            const uint64_t content = cursor_uleb128(&fields);
            const char *text = "";
            const uint64_t form = cursor_uleb128(&fields);
            if (content == DW_LNCT_MD5 && form == DW_FORM_data16) {
                entry.md5 = cursor_bytes(in, MD5_SIZE);
                continue;
            }
            const uint64_t number = read_form(header, in, form, &text);
            if (content == DW_LNCT_path)
                entry.name = text;
            else if (content == DW_LNCT_directory_index)
                entry.folder = number;
        }
        *ARRAY_PUSH(entries) = entry;
    }
}

static void read_old_file(struct line_table *table, struct cursor *in, const char *name)
{
    *ARRAY_PUSH(&table->files) = (struct file_entry){.name = name, .folder = cursor_uleb128(in)};
    /* Its time and its size. */
    cursor_uleb128(in);
    cursor_uleb128(in);
}

/* Before DWARF 5, both lists count from 1. */
static void read_old_entries(struct line_table *table, struct cursor *in)
{
    *ARRAY_PUSH(&table->folders) = (struct file_entry){.name = table->built_in};
    *ARRAY_PUSH(&table->files) = (struct file_entry){.name = ""};
    for (const char *name; *(name = cursor_string(in));)
        *ARRAY_PUSH(&table->folders) = (struct file_entry){.name = name};
    for (const char *name; *(name = cursor_string(in));)
        read_old_file(table, in, name);
}

/* Leaves `in` over the line program. */
static bool read_header(struct line_table *table, struct header *header, struct cursor *in)
{
    *in = cursor_part(in, cursor_initial_length(in, &header->has_long_offsets));
    const uint16_t version = cursor_u16(in);
    /* The sizes of an address and of a segment selector. */
    cursor_bytes(in, version >= 5 ? 2 : 0);
    struct cursor fields = cursor_part(in, read_offset(header, in));
    header->instruction_size = cursor_u8(&fields);
    /* The operations in a VLIW instruction, and whether rows start as statements. */
    cursor_bytes(&fields, version >= 4 ? 2 : 1);
    header->line_base = (int8_t)cursor_u8(&fields);
    header->line_range = cursor_u8(&fields);
    header->opcode_base = cursor_u8(&fields);
    header->operand_counts = cursor_bytes(&fields, header->opcode_base - 1U);
    if (version >= 5) {
        read_described_entries(header, &fields, &table->folders);
        read_described_entries(header, &fields, &table->files);
    } else {
        read_old_entries(table, &fields);
    }
    return !fields.overran && version >= 2 && version <= 5 && header->line_range > 0;
}

static const struct line_row first_state = {.file = 1, .line = 1};

static void add_row(struct line_table *table, struct line_row *state)
{
    /* Of the rows at one address, the last counts. */
    const bool has_rows = table->rows.count > table->sequence_starts.items[table->sequence_starts.count - 1];
    if (has_rows && table->rows.items[table->rows.count - 1].address == state->address)
        table->rows.count--;
    *ARRAY_PUSH(&table->rows) = *state;
    state->discriminator = 0;
}

static void end_sequence(struct line_table *table, uint64_t end, uint64_t code_start)
{
    const size_t number = table->sequence_starts.count - 1;
    const size_t first = table->sequence_starts.items[number];
    if (first == table->rows.count || table->rows.items[first].address < code_start) {
        table->rows.count = first;
        return;
    }
    range_table_add(&table->sequences, table->rows.items[first].address, end, ~(uint64_t)number);
    *ARRAY_PUSH(&table->sequence_starts) = table->rows.count;
}

static void run_extended_opcode(struct line_table *table, struct cursor in, struct line_row *state, uint64_t code_start)
{
    switch (cursor_u8(&in)) {
    case DW_LNE_end_sequence:
        end_sequence(table, state->address, code_start);
        *state = first_state;
        break;
    case DW_LNE_set_address:
        state->address = in.left == sizeof(uint32_t) ? cursor_u32(&in) : cursor_u64(&in);
        break;
    case DW_LNE_define_file:
        read_old_file(table, &in, cursor_string(&in));
        break;
    case DW_LNE_set_discriminator:
        state->discriminator = (uint32_t)cursor_uleb128(&in);
        break;
    default:
        break;
    }
}

static void run_program(struct line_table *table, const struct header *header, struct cursor *in, uint64_t code_start)
{
    const uint64_t step = header->instruction_size;
    struct line_row state = first_state;
    *ARRAY_PUSH(&table->sequence_starts) = 0;
    while (in->left > 0) {
        const uint8_t opcode = cursor_u8(in);
        if (opcode >= header->opcode_base) {
            const unsigned special = opcode - header->opcode_base;
            state.address += step * (special / header->line_range);
            state.line += (uint32_t)header->line_base + special % header->line_range;
            add_row(table, &state);
            continue;
        }
        switch (opcode) {
        case 0:
            run_extended_opcode(table, cursor_part(in, cursor_uleb128(in)), &state, code_start);
            break;
        case DW_LNS_copy:
            add_row(table, &state);
            break;
        case DW_LNS_advance_pc:
            state.address += step * cursor_uleb128(in);
            break;
        case DW_LNS_advance_line:
            state.line += (uint32_t)cursor_sleb128(in);
            break;
        case DW_LNS_set_file:
            state.file = (uint32_t)cursor_uleb128(in);
            break;
        case DW_LNS_set_column:
            state.column = (uint32_t)cursor_uleb128(in);
            break;
        case DW_LNS_const_add_pc:
            state.address += step * ((UINT8_MAX - header->opcode_base) / header->line_range);
            break;
        case DW_LNS_fixed_advance_pc:
            state.address += cursor_u16(in);
            break;
        default:
            for (unsigned at = 0; at < header->operand_counts[opcode - 1]; at++)
                cursor_uleb128(in);
        }
    }
}

struct line_table *line_table_read(const struct line_sections *sections, uint64_t offset, const char *built_in,
                                   uint64_t code_start)
{
    struct line_table *table = NEW(struct line_table);
    table->built_in = built_in ? built_in : "";
    struct header header = {.sections = sections};
    struct cursor in = cursor_over(sections->lines.data, sections->lines.size, sections->swapped);
    cursor_bytes(&in, offset);
    if (read_header(table, &header, &in)) {
        run_program(table, &header, &in, code_start);
        if (!in.overran)
            return table;
    }
    line_table_free(table);
    return NULL;
}

void line_table_free(struct line_table *table)
{
    if (!table)
        return;
    free(table->folders.items);
    free(table->files.items);
    arena_free(&table->paths);
    free(table->rows.items);
    free(table->sequence_starts.items);
    range_table_free(&table->sequences);
    free(table);
}

const struct line_row *line_table_row(struct line_table *table, uint64_t address)
{
    uint64_t complement;
    if (!range_table_find(&table->sequences, address, &complement))
        return NULL;
    const size_t *starts = &table->sequence_starts.items[~complement];
    const struct line_row *rows = &table->rows.items[starts[0]];
    const size_t count = count_up_to(rows, starts[1] - starts[0], sizeof *rows, address);
    return count ? &rows[count - 1] : NULL;
}

static char *joined(const char *folder, const char *name)
{
    return name[0] == '/' || !folder[0] ? must_copy(name) : must_format("%s/%s", folder, name);
}

const char *line_table_path(struct line_table *table, uint64_t file)
{
    struct file_entry *entry = file < table->files.count ? &table->files.items[file] : NULL;
    if (!entry || !entry->name[0])
        return "";
    if (!entry->path) {
        const char *folder = entry->folder < table->folders.count ? table->folders.items[entry->folder].name : "";
        AUTO_FREE char *path = joined(folder, entry->name);
        /* With -fdebug-prefix-map the compiler's folder may be relative, and then begins many paths already. */
        const bool is_whole = starts_with(path, table->built_in) && path[strlen(table->built_in)] == '/';
        AUTO_FREE char *whole = joined(is_whole ? "" : table->built_in, path);
        entry->path = arena_string(&table->paths, whole);
    }
    return entry->path;
}

const uint8_t *line_table_md5(const struct line_table *table, const char *path)
{
    /* In a table that has the field, an assembler writes this for a file whose sum it was not told. */
    static const uint8_t none[MD5_SIZE];
    for (size_t at = 0; at < table->files.count; at++) {
        const struct file_entry *entry = &table->files.items[at];
        if (entry->path && strcmp(entry->path, path) == 0 && entry->md5 && memcmp(entry->md5, none, MD5_SIZE) != 0)
            return entry->md5;
    }
    return NULL;
}
