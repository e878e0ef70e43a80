/* Line tables that the test encodes from known rows, as section 6.2 of DWARF 5 describes them. */
#include "unit.h"

#include <dwarf.h>

#include "binary/dwarf/lines.h"

enum { LINE_BASE = -5, LINE_RANGE = 14, OPCODE_BASE = 14, CODE_START = 0x1000 };

struct writer {
    unsigned version;
    bool long_offsets;
    bool big_endian;
    uint8_t instruction_size;
    uint8_t bytes[8192];
    size_t size;
    /* The registers of the state machine. */
    struct line_row state;
};

static void put(struct writer *writer, uint64_t value, size_t width)
{
    for (size_t at = 0; at < width; at++)
        writer->bytes[writer->size++] = (uint8_t)(value >> 8 * (writer->big_endian ? width - 1 - at : at));
}

static void put_bytes(struct writer *writer, const void *bytes, size_t size)
{
    memcpy(writer->bytes + writer->size, bytes, size);
    writer->size += size;
}

#define PUT_BYTES(writer, ...) put_bytes(writer, (uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))
#define PUT_TEXT(writer, literal) put_bytes(writer, literal, sizeof(literal) - 1)

/* Always in three bytes, as LEB128 allows. That suits signed and unsigned operands alike. */
static void put_operation(struct writer *writer, uint8_t opcode, uint32_t operand)
{
    PUT_BYTES(writer, opcode, (uint8_t)(operand | 0x80), (uint8_t)(operand >> 7 | 0x80), operand >> 14 & 0x7f);
}

static size_t offset_size(const struct writer *writer)
{
    return writer->long_offsets ? 8 : 4;
}

static void put_length_of_rest(struct writer *writer, size_t place)
{
    const size_t end = writer->size;
    writer->size = place;
    put(writer, end - place - offset_size(writer), offset_size(writer));
    writer->size = end;
}

static const char line_strings[] = "/build\0src\0/usr/include";

/* The files from 1 are a.c in the compiler's folder, src/b.c, /usr/include/c.h, and /d.c whatever its folder. */
static void put_files(struct writer *writer)
{
    static const char *const names[] = {"a.c", "a.c", "b.c", "c.h", "/d.c"};
    static const uint8_t folders[] = {0, 0, 1, 2, 1};
    if (writer->version < 5) {
        PUT_TEXT(writer, "src\0/usr/include\0\0");
    } else {
        PUT_BYTES(writer, 1, DW_LNCT_path, DW_FORM_line_strp, 3);
        for (size_t at = 0; at < sizeof line_strings; at += strlen(line_strings + at) + 1)
            put(writer, at, offset_size(writer));
        PUT_BYTES(writer, 3, DW_LNCT_path, DW_FORM_string, DW_LNCT_directory_index, DW_FORM_udata, DW_LNCT_MD5,
                  DW_FORM_data16, LENGTH_OF(names));
    }
    for (size_t at = writer->version < 5; at < LENGTH_OF(names); at++) {
        put_bytes(writer, names[at], strlen(names[at]) + 1);
        put(writer, folders[at], 1);
        /* Its sum, which only b.c has; or its time and size. */
        put_bytes(writer, (uint8_t[MD5_SIZE]){at == 2}, writer->version < 5 ? 2 : MD5_SIZE);
    }
    put(writer, 0, writer->version < 5);
}

static void put_header(struct writer *writer)
{
    put(writer, UINT32_MAX, writer->long_offsets ? 4 : 0);
    put(writer, 0, offset_size(writer));
    put(writer, writer->version, 2);
    if (writer->version >= 5)
        PUT_BYTES(writer, 8, 0);
    const size_t length_place = writer->size;
    put(writer, 0, offset_size(writer));
    put(writer, writer->instruction_size, 1);
    put(writer, 1, writer->version >= 4);
    /* The last opcode is of a later standard, and has two operands. */
    PUT_BYTES(writer, 1, (uint8_t)LINE_BASE, LINE_RANGE, OPCODE_BASE, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, 2);
    put_files(writer);
    put_length_of_rest(writer, length_place);
}

static void begin_sequence(struct writer *writer, uint64_t address)
{
    PUT_BYTES(writer, 0, 9, DW_LNE_set_address);
    put(writer, address, 8);
    writer->state = (struct line_row){address, 1, 1};
}

static void end_sequence(struct writer *writer, uint64_t address)
{
    put(writer, DW_LNS_fixed_advance_pc, 1);
    put(writer, address - writer->state.address, 2);
    PUT_BYTES(writer, 0, 1, DW_LNE_end_sequence);
}

/* It takes the shortest of the standard's ways to get there. */
static void put_row(struct writer *writer, struct line_row row)
{
    enum { CONSTANT_STEPS = (255 - OPCODE_BASE) / LINE_RANGE };
    uint32_t steps = (uint32_t)(row.address - writer->state.address) / writer->instruction_size;
    const uint32_t lines = row.line - writer->state.line;
    const uint32_t biased = lines - (uint32_t)LINE_BASE;
    if (row.file != writer->state.file)
        put_operation(writer, DW_LNS_set_file, row.file);
    if (row.column != writer->state.column)
        put_operation(writer, DW_LNS_set_column, row.column);
    if (row.discriminator)
        PUT_BYTES(writer, 0, 2, DW_LNE_set_discriminator, (uint8_t)row.discriminator, OPCODE_BASE - 1, 0x81, 1, 1);
    if (steps >= CONSTANT_STEPS) {
        put(writer, DW_LNS_const_add_pc, 1);
        steps -= CONSTANT_STEPS;
    }
    if (biased < LINE_RANGE && steps < CONSTANT_STEPS) {
        put(writer, OPCODE_BASE + biased + LINE_RANGE * steps, 1);
    } else {
        put_operation(writer, DW_LNS_advance_pc, steps);
        put_operation(writer, DW_LNS_advance_line, lines);
        put(writer, DW_LNS_copy, 1);
    }
    writer->state = row;
}

static struct line_table *read_part(struct writer *writer, size_t size)
{
    put_length_of_rest(writer, writer->long_offsets ? 4 : 0);
    const struct line_sections sections = {.lines = {writer->bytes, size},
                                           .line_strings = {(const uint8_t *)line_strings, sizeof line_strings},
                                           .swapped = writer->big_endian != (BYTE_ORDER == BIG_ENDIAN)};
    return line_table_read(&sections, 0, "/build", CODE_START);
}

static struct line_table *read_table(struct writer *writer)
{
    struct line_table *table = read_part(writer, writer->size);
    assert_non_null(table);
    return table;
}

enum { VARIANTS = 32 };

static struct writer *writer_new(unsigned variant)
{
    struct writer *writer = NEW(struct writer);
    *writer = (struct writer){2 + variant % 4, variant & 4, variant & 8, variant & 16 ? 4 : 1};
    put_header(writer);
    return writer;
}

enum { SEQUENCES = 3, ROWS = 40, SPACING = 0x4000 };

TEST(an_address_has_the_last_row_at_or_before_it_in_every_version_and_byte_order)
{
    for (unsigned variant = 0; variant < VARIANTS; variant++) {
        uint64_t seed = (uint64_t)variant << 32;
        AUTO_FREE struct writer *writer = writer_new(variant);
        /* The last of each has only the address at which its sequence ends. */
        struct line_row rows[SEQUENCES][ROWS + 1];
        for (size_t sequence = 0; sequence < SEQUENCES; sequence++) {
            struct line_row row = {(SEQUENCES - sequence) * SPACING, 1, 1000};
            begin_sequence(writer, row.address);
            for (size_t at = 0; at < ROWS; at++) {
                put_row(writer, rows[sequence][at] = row);
                row.address += writer->instruction_size * (random_below(&seed, 8) ? random_below(&seed, 50) : 0);
                row.line += (uint32_t)random_below(&seed, 25) - 10;
                row.file = 1 + (uint32_t)random_below(&seed, 2);
                row.column = (uint32_t)random_below(&seed, 3) * 100;
                row.discriminator = (uint32_t)random_below(&seed, 3);
            }
            end_sequence(writer, rows[sequence][ROWS].address = row.address + 1);
        }
        struct line_table *table = read_table(writer);
        for (size_t sequence = 0; sequence < SEQUENCES; sequence++) {
            const struct line_row *row = rows[sequence];
            assert_null(line_table_row(table, row->address - 1));
            assert_null(line_table_row(table, row[ROWS].address));
            for (; row < rows[sequence] + ROWS; row++)
                for (uint64_t address = row->address; address < row[1].address; address++)
                    assert_memory_equal(line_table_row(table, address) ?: &(struct line_row){0}, row, sizeof *row);
        }
        line_table_free(table);
    }
}

static void put_function(struct writer *writer, uint64_t start, uint64_t end, uint32_t line)
{
    begin_sequence(writer, start);
    put_row(writer, (struct line_row){start, 1, line});
    end_sequence(writer, end);
}

TEST(code_that_the_linker_removed_or_folded_covers_no_live_code)
{
    AUTO_FREE struct writer *writer = writer_new(3);
    put_function(writer, 0, 0x3000, 10);
    put_function(writer, 0x2000, 0x2010, 20);
    put_function(writer, 0x2000, 0x2010, 30);
    struct line_table *table = read_table(writer);
    assert_int_equal(line_table_row(table, 0x2008)->line, 20);
    assert_null(line_table_row(table, 0x2010));
    line_table_free(table);
}

TEST(a_path_is_joined_to_its_folder_and_to_the_compilers)
{
    for (unsigned variant = 0; variant < VARIANTS; variant++) {
        AUTO_FREE struct writer *writer = writer_new(variant);
        struct line_table *table = read_table(writer);
        assert_string_equal(line_table_path(table, 0), writer->version < 5 ? "" : "/build/a.c");
        assert_string_equal(line_table_path(table, 1), "/build/a.c");
        assert_string_equal(line_table_path(table, 2), "/build/src/b.c");
        assert_string_equal(line_table_path(table, 3), "/usr/include/c.h");
        assert_string_equal(line_table_path(table, 4), "/d.c");
        assert_string_equal(line_table_path(table, 5), "");
        assert_null(line_table_md5(table, line_table_path(table, 1)));
        const uint8_t *sum = line_table_md5(table, line_table_path(table, 2));
        assert_int_equal(sum && *sum == 1, writer->version == 5);
        line_table_free(table);
    }
}

TEST(a_table_that_is_cut_short_is_refused)
{
    for (unsigned variant = 0; variant < VARIANTS; variant++) {
        AUTO_FREE struct writer *writer = writer_new(variant);
        put_function(writer, 0x2000, 0x2010, 20);
        for (size_t size = 0; size < writer->size; size++)
            assert_null(read_part(writer, size));
    }
}

RUN_TESTS(cmocka_unit_test(an_address_has_the_last_row_at_or_before_it_in_every_version_and_byte_order),
          cmocka_unit_test(code_that_the_linker_removed_or_folded_covers_no_live_code),
          cmocka_unit_test(a_path_is_joined_to_its_folder_and_to_the_compilers),
          cmocka_unit_test(a_table_that_is_cut_short_is_refused))
