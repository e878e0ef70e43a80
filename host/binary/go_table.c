#include "binary/go_table.h"

#include "util/leb128.h"

#define MAGIC_OF_1_18 0xfffffff0U
#define MAGIC_OF_1_20 0xfffffff1U

/* The 32-bit fields of a function's entry. */
enum { FIELD_NAME = 1, FIELD_FILES = 5, FIELD_LINES = 6, FIELD_UNIT = 8 };
/* Which word of the runtime's moduledata has the start of the code. */
enum { MODULE_TEXT_WORD = 22 };

static uint64_t read_word(struct cursor *in, uint8_t size)
{
    return size == sizeof(uint64_t) ? cursor_u64(in) : cursor_u32(in);
}

static struct cursor from(const struct go_table *go, struct bytes part, uint64_t offset)
{
    return cursor_at(part, offset, offset < part.size ? part.size - offset : 0, go->swapped);
}

/* 0 past the end. */
static uint32_t u32_at(const struct go_table *go, struct bytes part, uint64_t offset)
{
    struct cursor in = from(go, part, offset);
    return cursor_u32(&in);
}

static const char *string_at(struct bytes part, uint32_t offset)
{
    return offset < part.size && memchr(part.data + offset, '\0', part.size - offset) ? (const char *)part.data + offset
                                                                                      : NULL;
}

/* From Go 1.26 on, the table's header leaves it out. */
static uint64_t text_start_of_module(const struct elf_file *file, uint8_t word_size)
{
    const struct section module = elf_file_section(file, ".go.module");
    struct cursor in = cursor_at(elf_file_contents(file, &module), (uint64_t)MODULE_TEXT_WORD * word_size, word_size,
                                 elf_file_is_swapped(file));
    return read_word(&in, word_size);
}

struct go_table go_table_of(const struct elf_file *file)
{
    struct section section = elf_file_section(file, ".gopclntab");
    if (!section.index)
        section = elf_file_section(file, ".data.rel.ro.gopclntab");
    if (!section.index)
        return (struct go_table){0};
    const struct bytes all = elf_file_contents(file, &section);
    struct go_table go = {.swapped = elf_file_is_swapped(file)};
    struct cursor in = from(&go, all, 0);
    const uint32_t magic = cursor_u32(&in);
    cursor_u16(&in);
    go.instruction_size = cursor_u8(&in);
    const uint8_t word_size = cursor_u8(&in);
    const uint64_t count = read_word(&in, word_size);
    read_word(&in, word_size);
    go.text_start = read_word(&in, word_size) ?: text_start_of_module(file, word_size);
    struct bytes *const parts[] = {&go.names, &go.units, &go.files, &go.programs, &go.functions};
    for (size_t at = 0; at < LENGTH_OF(parts); at++) {
        const uint64_t offset = read_word(&in, word_size);
        if (offset < all.size)
            *parts[at] = (struct bytes){all.data + offset, all.size - offset};
    }
    if ((magic == MAGIC_OF_1_18 || magic == MAGIC_OF_1_20) && go.text_start && count <= MAX_SYMBOLS &&
        count < go.functions.size / (2 * sizeof(uint32_t)))
        go.function_count = (uint32_t)count;
    return go;
}

/* `functions` starts with a pair for each: its offset in the code, and that of its entry. One more marks the end. */
static uint32_t start_of(const struct go_table *go, uint32_t function)
{
    return u32_at(go, go->functions, 2 * sizeof(uint32_t) * function);
}

static uint32_t field_of(const struct go_table *go, uint32_t function, unsigned field)
{
    const uint32_t entry = u32_at(go, go->functions, (2 * (uint64_t)function + 1) * sizeof(uint32_t));
    return u32_at(go, go->functions, entry + field * sizeof(uint32_t));
}

bool go_table_load(const struct go_table *go, const struct elf_file *file, struct table *symbols)
{
    bool is_whole = true;
    table_reserve(symbols, go->function_count);
    for (uint32_t function = 0; function < go->function_count && is_whole; function++) {
        const uint32_t start = start_of(go, function);
        const uint32_t end = start_of(go, function + 1);
        const char *name = string_at(go->names, field_of(go, function, FIELD_NAME));
        uint64_t offset = 0;
        is_whole = name && end >= start && elf_file_offset_of(file, go->text_start + start, &offset);
        if (is_whole && end > start && *name)
            table_add(symbols, (struct symbol){.start = offset,
                                               .linkage_name = name,
                                               .length = end - start,
                                               .room = end - start,
                                               .binding = STB_LOCAL,
                                               .type = STT_FUNC});
    }
    table_end_batch(symbols);
    return is_whole;
}

/* A program has pairs: a zigzag change of the value, which starts at -1, and the instructions for which it holds. */
static bool value_at(const struct go_table *go, uint32_t program, uint64_t offset, uint32_t *value)
{
    struct cursor in = from(go, go->programs, program);
    *value = UINT32_MAX;
    for (uint64_t end = 0; program;) {
        const uint32_t change = (uint32_t)cursor_uleb128(&in);
        const uint32_t length = (uint32_t)cursor_uleb128(&in);
        if (!length || (!change && end))
            break;
        *value += change & 1 ? ~(change >> 1) : change >> 1;
        end += (uint64_t)length * go->instruction_size;
        if (offset < end)
            return true;
    }
    return false;
}

bool go_table_line(const struct go_table *go, uint64_t address, const char **file, uint32_t *line)
{
    const uint64_t offset = address - go->text_start;
    if (!go->function_count || offset < start_of(go, 0) || offset >= start_of(go, go->function_count))
        return false;
    uint32_t low = 0;
    for (uint32_t high = go->function_count; high - low > 1;) {
        const uint32_t middle = low + (high - low) / 2;
        *(start_of(go, middle) <= offset ? &low : &high) = middle;
    }
    const uint64_t inside = offset - start_of(go, low);
    uint32_t number;
    if (!value_at(go, field_of(go, low, FIELD_FILES), inside, &number) ||
        !value_at(go, field_of(go, low, FIELD_LINES), inside, line))
        return false;
    const uint64_t slot = (uint64_t)field_of(go, low, FIELD_UNIT) + number;
    *file = string_at(go->files, u32_at(go, go->units, slot * sizeof(uint32_t)));
    return *file != NULL;
}
