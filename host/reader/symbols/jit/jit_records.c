#include "symbols/jit/jit_records.h"

#include "binary/demangle.h"
#include "util/sort.h"

#define JITDUMP_MAGIC 0x4a695444U

enum { FILE_HEADER_SIZE = 40, FLAG_COUNTS_CYCLES = 1 };
enum { MAX_FUNCTIONS = 1 << 26 };
enum { CODE_LOAD = 0, CODE_MOVE = 1, CODE_DEBUG_INFO = 2, CODE_CLOSE = 3, CODE_UNWINDING_INFO = 4 };

static void read_header(struct jit_records *records, struct bytes file)
{
    struct cursor in = cursor_over(file.data, file.size, false);
    const uint32_t magic = cursor_u32(&in);
    in.swapped = records->swapped = magic == __builtin_bswap32(JITDUMP_MAGIC);
    cursor_u32(&in); /* The version. */
    const uint32_t size = cursor_u32(&in);
    cursor_bytes(&in, 3 * sizeof(uint32_t) + sizeof(uint64_t)); /* The machine, padding, the pid and a time. */
    records->counts_cycles = cursor_u64(&in) & FLAG_COUNTS_CYCLES;
    if (file.size >= sizeof magic && magic != JITDUMP_MAGIC && !records->swapped) {
        records->state = JIT_NOT_A_DUMP;
    } else if (!in.overran) {
        records->state = size < FILE_HEADER_SIZE ? JIT_NOT_A_DUMP : JIT_OPEN;
        records->read = size;
    }
}

static void place(struct jit_records *records, uint64_t time, uint64_t address, uint32_t function)
{
    if (function != NO_ID && address + records->functions.items[function].size > address &&
        records->placements.count < MAX_FUNCTIONS)
        *ARRAY_PUSH(&records->placements) = (struct jit_placement){time, address, function};
}

/* Both kinds of record begin with a pid, a tid and an address that repeats a later one. */
enum { COMMON_FIELDS_SIZE = 16 };

static bool read_load(struct jit_records *records, struct cursor in, uint64_t time, const uint8_t *file)
{
    cursor_bytes(&in, COMMON_FIELDS_SIZE);
    const uint64_t address = cursor_u64(&in);
    const uint64_t size = cursor_u64(&in);
    const uint64_t index = cursor_u64(&in);
    const char *name = cursor_string(&in);
    if (in.overran || size > in.left)
        return false;
    const uint64_t lines = records->next_lines_address == address ? records->next_lines : 0;
    const uint64_t unwinding = records->next_unwinding;
    records->next_lines = records->next_unwinding = 0;
    if (size == 0 || records->functions.count == MAX_FUNCTIONS)
        return true;
    /* The code ends the record; a writer may pad the name. */
    const uint64_t offset = (uint64_t)(in.at - file) + in.left - size;
    const uint32_t function = (uint32_t)records->functions.count;
    *ARRAY_PUSH(&records->functions) =
        (struct jit_function){offset, (uint32_t)size, NO_ID, lines, unwinding, name, NULL};
    number_map_set(&records->function_by_index, index, function);
    place(records, time, address, function);
    return true;
}

static bool read_move(struct jit_records *records, struct cursor in, uint64_t time)
{
    cursor_bytes(&in, COMMON_FIELDS_SIZE);
    cursor_u64(&in); /* The old address. */
    const uint64_t address = cursor_u64(&in);
    cursor_u64(&in); /* The size, which does not change. */
    const uint64_t index = cursor_u64(&in);
    if (!in.overran)
        place(records, time, address, number_map_get(&records->function_by_index, index));
    return !in.overran;
}

static void note_lines(struct jit_records *records, struct cursor in)
{
    records->next_lines = records->read;
    records->next_lines_address = cursor_u64(&in);
    const uint64_t count = cursor_u64(&in);
    const uint64_t first = cursor_u64(&in);
    records->has_plain_line_addresses |= count && !in.overran && first - records->next_lines_address < JIT_LINE_SHIFT;
}

/* False when the file has no further whole record. */
static bool read_record(struct jit_records *records, struct bytes file)
{
    struct cursor header = cursor_at(file, records->read, JIT_RECORD_HEADER_SIZE, records->swapped);
    const uint32_t kind = cursor_u32(&header);
    const uint32_t size = cursor_u32(&header);
    const uint64_t time = cursor_u64(&header);
    struct cursor body = cursor_at(file, records->read, size, records->swapped);
    if (header.overran || body.overran)
        return false;
    cursor_bytes(&body, JIT_RECORD_HEADER_SIZE);
    if (body.overran || (kind == CODE_LOAD && !read_load(records, body, time, file.data)) ||
        (kind == CODE_MOVE && !read_move(records, body, time))) {
        records->state = JIT_DAMAGED;
        return false;
    }
    if (kind == CODE_DEBUG_INFO)
        note_lines(records, body);
    if (kind == CODE_UNWINDING_INFO)
        records->next_unwinding = records->read;
    records->read += size;
    records->state = kind == CODE_CLOSE ? JIT_CLOSED : JIT_OPEN;
    return true;
}

/* Threads take their times before they take turns to write. */
static void sort_placements(struct jit_records *records, size_t first)
{
    const size_t count = records->placements.count - first;
    if (count < 2)
        return;
    struct jit_placement *placements = records->placements.items + first;
    AUTO_FREE struct jit_placement *before = must_resize(NULL, count, sizeof *before);
    AUTO_FREE struct keyed *order = must_resize(NULL, count, sizeof *order);
    for (uint32_t at = 0; at < count; at++) {
        before[at] = placements[at];
        order[at] = (struct keyed){placements[at].time, at};
    }
    sort_by_key(order, count);
    for (size_t at = 0; at < count; at++)
        placements[at] = before[order[at].id];
}

void jit_records_read(struct jit_records *records, struct bytes file)
{
    const size_t known = records->placements.count;
    if (records->state == JIT_AWAITS_HEADER)
        read_header(records, file);
    while (records->state == JIT_OPEN && read_record(records, file))
        continue;
    sort_placements(records, known);
    for (size_t at = known; at < records->placements.count; at++)
        records->functions.items[records->placements.items[at].function].placement = (uint32_t)at;
}

void jit_records_free(struct jit_records *records)
{
    free(records->functions.items);
    free(records->placements.items);
    number_map_free(&records->function_by_index);
    arena_free(&records->names);
}

struct jit_function *jit_records_function_at(const struct jit_records *records, uint64_t offset)
{
    const size_t before =
        count_up_to(records->functions.items, records->functions.count, sizeof(struct jit_function), offset);
    struct jit_function *function = before ? &records->functions.items[before - 1] : NULL;
    return function && offset - function->offset < function->size ? function : NULL;
}

const char *jit_records_name_of(struct jit_records *records, struct jit_function *function)
{
    if (!function->name) {
        AUTO_FREE char *plain = demangle(function->linkage_name);
        function->name = plain ? arena_string(&records->names, plain) : function->linkage_name;
    }
    return function->name;
}
