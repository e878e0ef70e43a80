#include "symbols/jit/jit_details.h"

#include <perfhost/plugin.h>

/* The record was whole when it was first read. */
static struct cursor body_at(const struct jit_records *records, struct bytes file, uint64_t offset)
{
    struct cursor header = cursor_at(file, offset, JIT_RECORD_HEADER_SIZE, records->swapped);
    cursor_u32(&header); /* The kind. */
    struct cursor body = cursor_at(file, offset, cursor_u32(&header), records->swapped);
    cursor_bytes(&body, JIT_RECORD_HEADER_SIZE);
    return body;
}

/* V8 often writes the bytes of a pointer in place of a script's name. */
static bool is_text(const char *name)
{
    for (size_t length; *name; name += length)
        if (!(length = ph_utf8_length(name)) || (unsigned char)*name < ' ')
            return false;
    return true;
}

bool jit_line_at(const struct jit_records *records, struct bytes file, const struct jit_function *function,
                 uint64_t offset, struct jit_line *line)
{
    if (!function->lines)
        return false;
    struct cursor in = body_at(records, file, function->lines);
    const uint64_t start = cursor_u64(&in) + (records->has_plain_line_addresses ? 0 : JIT_LINE_SHIFT);
    const char *source = "";
    uint64_t nearest = 0;
    *line = (struct jit_line){0};
    for (uint64_t left = cursor_u64(&in); left > 0; left--) {
        const uint64_t into = cursor_u64(&in) - start;
        const uint32_t number = cursor_u32(&in);
        cursor_u32(&in); /* A discriminator for some runtimes, and a column for others. */
        const char *name = cursor_string(&in);
        if (in.overran)
            break;
        /* This name stands for the one before. */
        source = strcmp(name, "\xff") == 0 ? source : name;
        if (into <= offset - function->offset && into >= nearest) {
            nearest = into;
            *line = (struct jit_line){is_text(source) ? source : "", number};
        }
    }
    return line->line != 0;
}

bool jit_unwind_data_of(const struct jit_records *records, struct bytes file, const struct jit_function *function,
                        struct jit_unwind_data *data)
{
    enum { ALIGNMENT = 8 };
    if (!function->unwinding)
        return false;
    struct cursor in = body_at(records, file, function->unwinding);
    const uint64_t size = cursor_u64(&in);
    const uint64_t index_size = cursor_u64(&in);
    cursor_u64(&in); /* How much of it is in the process's memory. */
    if (in.overran || size > in.left || index_size >= size)
        return false;
    /* Runtimes write .eh_frame and then its index, as if both followed the code. */
    const uint64_t code_size = ((uint64_t)function->size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    *data = (struct jit_unwind_data){{in.at, size - index_size}, function->offset + code_size};
    return true;
}
