/* Numbers of seven bits a byte, as in DWARF and in Go's tables. Bits past the 64th are dropped. */
#ifndef PERFHOST_UTIL_LEB128_H
#define PERFHOST_UTIL_LEB128_H

#include "util/cursor.h"

static inline uint64_t cursor_leb128(struct cursor *in, bool is_signed)
{
    uint64_t value = 0;
    unsigned shift = 0;
    uint8_t byte;
    do {
        byte = cursor_u8(in);
        if (shift < 64) {
            value |= (uint64_t)(byte & 0x7f) << shift;
            shift += 7;
        }
    } while (byte & 0x80);
    return is_signed && shift < 64 && byte & 0x40 ? value | UINT64_MAX << shift : value;
}

static inline uint64_t cursor_uleb128(struct cursor *in)
{
    return cursor_leb128(in, false);
}

static inline int64_t cursor_sleb128(struct cursor *in)
{
    return (int64_t)cursor_leb128(in, true);
}

#endif
