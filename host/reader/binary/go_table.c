#include "binary/go_table.h"

#include "binary/go_module.h"
#include "util/leb128.h"

/* The 32-bit fields of a function's entry. Then come a word of flags, its further programs, and its data. */
enum {
    FIELD_NAME = 1,
    FIELD_FRAME_SIZES = 4,
    FIELD_FILES,
    FIELD_LINES,
    FIELD_PROGRAM_COUNT,
    FIELD_UNIT,
    FIELD_START_LINE,
};
/* The bytes in that word. */
enum { BYTE_FLAGS = 1, BYTE_DATA_COUNT = 3 };
/* Which further program gives an address's inlined call, and which datum lists those calls. */
enum { PROGRAM_OF_CALLS = 2, DATUM_OF_CALLS = 3 };

/* The 32-bit fields of an inlined call. The site is an offset in the function that has the line of the call. */
struct call_layout {
    uint8_t name, site, size;
};
static const struct call_layout calls_of_1_18 = {3, 4, 5};
static const struct call_layout calls_of_1_20 = {1, 2, 4};
enum { CALL_START_LINE = 3 };

static struct cursor from(const struct go_table *go, struct bytes part, uint64_t offset)
{
    return cursor_at(part, offset, offset < part.size ? part.size - offset : 0, go->swapped);
}

/* 0 past the end. */
static inline uint32_t u32_at(const struct go_table *go, struct bytes part, uint64_t offset)
{
    struct cursor in = cursor_at(part, offset, sizeof(uint32_t), go->swapped);
    return cursor_u32(&in);
}

static const char *string_at(struct bytes part, uint32_t offset)
{
    return offset < part.size && memchr(part.data + offset, '\0', part.size - offset) ? (const char *)part.data + offset
                                                                                      : NULL;
}

/* `functions` starts with a pair for each: its offset in the code, and that of its entry. One more marks the end.
 * go_table_of has made sure that they are all there. */
static inline uint32_t start_of(const struct go_table *go, uint32_t function)
{
    struct cursor in = cursor_over(go->functions.data + 2 * sizeof(uint32_t) * function, sizeof(uint32_t), go->swapped);
    return cursor_u32(&in);
}

static uint32_t entry_of(const struct go_table *go, uint32_t function)
{
    return u32_at(go, go->functions, (2 * (uint64_t)function + 1) * sizeof(uint32_t));
}

static uint32_t field_of(const struct go_table *go, uint32_t entry, uint64_t field)
{
    return u32_at(go, go->functions, entry + field * sizeof(uint32_t));
}

static unsigned field_of_flags(const struct go_table *go)
{
    return FIELD_START_LINE + go->has_start_lines;
}

static uint8_t byte_of(const struct go_table *go, uint32_t entry, unsigned byte)
{
    struct cursor in = from(go, go->functions, entry + field_of_flags(go) * sizeof(uint32_t) + byte);
    return cursor_u8(&in);
}

struct go_table go_table_of(const struct elf_file *file)
{
    struct go_module module;
    if (!go_module_find(file, &module))
        return (struct go_table){0};
    const struct bytes all = elf_file_bytes_at(file, module.table);
    struct go_table go = {.swapped = elf_file_is_swapped(file), .code_start = module.code_start};
    if (module.function_data)
        go.function_data = elf_file_bytes_at(file, module.function_data);
    struct cursor in = from(&go, all, 0);
    go.has_start_lines = cursor_u32(&in) != GO_MAGIC_OF_1_18;
    cursor_u16(&in);
    go.instruction_size = cursor_u8(&in);
    const uint8_t word_size = cursor_u8(&in);
    const uint64_t count = go_read_word(&in, word_size);
    /* The number of files, and a start of the code that is not always filled in. */
    cursor_array(&in, 2, word_size);
    struct bytes *const parts[] = {&go.names, &go.units, &go.files, &go.programs, &go.functions};
    for (size_t at = 0; at < LENGTH_OF(parts); at++) {
        const uint64_t offset = go_read_word(&in, word_size);
        if (offset < all.size)
            *parts[at] = (struct bytes){all.data + offset, all.size - offset};
    }
    /* The end is off if a linker has moved the parts of the code apart, as on ppc64. So are then the functions. */
    if (go.instruction_size && count <= MAX_SYMBOLS && count < go.functions.size / (2 * sizeof(uint32_t)) &&
        go.code_start + start_of(&go, (uint32_t)count) == module.code_end)
        go.function_count = (uint32_t)count;
    return go;
}

bool go_table_load(const struct go_table *go, const struct elf_file *file, struct table *symbols)
{
    bool is_whole = true;
    table_reserve(symbols, go->function_count);
    for (uint32_t function = 0; function < go->function_count && is_whole; function++) {
        const uint32_t start = start_of(go, function);
        const uint32_t end = start_of(go, function + 1);
        const char *name = string_at(go->names, field_of(go, entry_of(go, function), FIELD_NAME));
        uint64_t offset = 0;
        is_whole = name && end >= start && elf_file_offset_of(file, go->code_start + start, &offset);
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

/* Most numbers take one byte. */
static inline uint32_t read_number(struct cursor *in)
{
    return LIKELY(in->left && *in->at < 0x80) ? cursor_u8(in) : (uint32_t)cursor_uleb128(in);
}

/* A program has pairs: a zigzag change of the value, which starts at -1, and the instructions for which it holds.
 * Returns their number, which is 0 at the end. */
static inline uint32_t run_pair(struct cursor *in, bool is_first, uint32_t *value)
{
    const uint32_t change = read_number(in);
    *value += change & 1 ? ~(change >> 1) : change >> 1;
    return change || is_first ? read_number(in) : 0;
}

static bool value_at(const struct go_table *go, uint32_t program, uint64_t offset, uint32_t *value)
{
    struct cursor in = from(go, go->programs, program);
    *value = UINT32_MAX;
    for (uint64_t end = 0; program;) {
        const uint32_t length = run_pair(&in, !end, value);
        if (!length)
            break;
        end += (uint64_t)length * go->instruction_size;
        if (offset < end)
            return true;
    }
    return false;
}

/* The first value of a program of frame sizes is 0. */
static uint32_t second_value(const struct go_table *go, uint32_t program)
{
    struct cursor in = from(go, go->programs, program);
    uint32_t value = UINT32_MAX;
    run_pair(&in, true, &value);
    run_pair(&in, false, &value);
    return value;
}

/* Finds the entry of the function at an address, and the offset in that function. */
static bool find_function(const struct go_table *go, uint64_t address, uint32_t *entry, uint32_t *inside)
{
    const uint64_t offset = address - go->code_start;
    if (!go->function_count || offset < start_of(go, 0) || offset >= start_of(go, go->function_count))
        return false;
    uint32_t low = 0;
    for (uint32_t high = go->function_count; high - low > 1;) {
        const uint32_t middle = low + (high - low) / 2;
        *(start_of(go, middle) <= offset ? &low : &high) = middle;
    }
    *entry = entry_of(go, low);
    *inside = (uint32_t)offset - start_of(go, low);
    return true;
}

bool go_table_frame(const struct go_table *go, uint64_t address, struct go_frame *frame)
{
    uint32_t entry;
    uint32_t inside;
    uint32_t size;
    /* C code that Go's own linker took in has entries, but no frame sizes. */
    if (!find_function(go, address, &entry, &inside) ||
        !value_at(go, field_of(go, entry, FIELD_FRAME_SIZES), inside, &size))
        return false;
    *frame =
        (struct go_frame){string_at(go->names, field_of(go, entry, FIELD_NAME)) ?: "", byte_of(go, entry, BYTE_FLAGS),
                          inside, (int32_t)size, (int32_t)second_value(go, field_of(go, entry, FIELD_FRAME_SIZES))};
    return true;
}

/* For inlined code, the line is that in the inlined function. */
static struct source_level level_at(const struct go_table *go, uint32_t entry, uint32_t inside, bool with_lines)
{
    struct source_level level = {.function = "", .file = ""};
    uint32_t number;
    uint32_t line;
    if (with_lines && value_at(go, field_of(go, entry, FIELD_FILES), inside, &number) &&
        value_at(go, field_of(go, entry, FIELD_LINES), inside, &line)) {
        const uint64_t slot = (uint64_t)field_of(go, entry, FIELD_UNIT) + number;
        level.file = string_at(go->files, u32_at(go, go->units, slot * sizeof(uint32_t))) ?: "";
        level.line = *level.file ? line : 0;
    }
    return level;
}

/* The list of the calls that are inlined into a function, and the program that picks from it. 0 if there is none. */
static uint32_t find_calls(const struct go_table *go, uint32_t entry, struct bytes *calls)
{
    const uint64_t programs = field_of_flags(go) + 1;
    const uint32_t program_count = field_of(go, entry, FIELD_PROGRAM_COUNT);
    const uint32_t offset = field_of(go, entry, programs + program_count + DATUM_OF_CALLS);
    if (program_count <= PROGRAM_OF_CALLS || byte_of(go, entry, BYTE_DATA_COUNT) <= DATUM_OF_CALLS ||
        offset >= go->function_data.size)
        return 0;
    *calls = (struct bytes){go->function_data.data + offset, go->function_data.size - offset};
    return field_of(go, entry, programs + PROGRAM_OF_CALLS);
}

static uint32_t field_of_call(const struct go_table *go, struct bytes calls, uint64_t first, unsigned field)
{
    return u32_at(go, calls, (first + field) * sizeof(uint32_t));
}

size_t go_table_source(const struct go_table *go, uint64_t address, bool with_lines,
                       struct source_level levels[static MAX_INLINE_DEPTH])
{
    uint32_t entry;
    uint32_t inside;
    if (!find_function(go, address, &entry, &inside) || !field_of(go, entry, FIELD_LINES))
        return 0;
    const struct call_layout *layout = go->has_start_lines ? &calls_of_1_20 : &calls_of_1_18;
    const bool with_start_lines = with_lines && go->has_start_lines;
    struct bytes calls = {0};
    const uint32_t program = find_calls(go, entry, &calls);
    size_t count = 0;
    /* A call is listed after that which holds it, and all ones stands for none. */
    for (uint32_t call, inner = UINT32_MAX; value_at(go, program, inside, &call) && call < inner; inner = call) {
        const uint64_t first = (uint64_t)call * layout->size;
        if (count + 1 == MAX_INLINE_DEPTH || (first + layout->size) * sizeof(uint32_t) > calls.size)
            break;
        struct source_level *level = &levels[count++];
        *level = level_at(go, entry, inside, with_lines);
        level->function = string_at(go->names, field_of_call(go, calls, first, layout->name)) ?: "";
        level->function_line = with_start_lines ? field_of_call(go, calls, first, CALL_START_LINE) : 0;
        inside = field_of_call(go, calls, first, layout->site);
    }
    levels[count] = level_at(go, entry, inside, with_lines);
    levels[count].function_line = with_start_lines ? field_of(go, entry, FIELD_START_LINE) : 0;
    return count + 1;
}
