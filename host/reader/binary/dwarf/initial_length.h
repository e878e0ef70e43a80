/* The length that begins a unit or a table of DWARF. */
#ifndef PERFHOST_BINARY_DWARF_INITIAL_LENGTH_H
#define PERFHOST_BINARY_DWARF_INITIAL_LENGTH_H

#include <dwarf.h>

#include "util/cursor.h"

/* It also tells whether the offsets that follow have 64 bits. */
static inline uint64_t cursor_initial_length(struct cursor *in, bool *has_long_offsets)
{
    const uint32_t length = cursor_u32(in);
    *has_long_offsets = length == DWARF3_LENGTH_64_BIT;
    return *has_long_offsets ? cursor_u64(in) : length;
}

#endif
