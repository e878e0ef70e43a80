/* Numbers and words in columns, without printf. Each writes at `to` and returns its end; it may scribble on the
 * COLUMN_SLACK bytes after that. A width is at most 16. */
#ifndef SCRIPT_COLUMNS_H
#define SCRIPT_COLUMNS_H

#include <perfhost/plugin.h>

enum { COLUMN_SLACK = 16, WIDE_COLUMN = 16, ID_WIDTH = 5, COLUMN_ROOM = PH_NUMBER_SIZE + COLUMN_SLACK + 4 };

#define PUT_LITERAL(to, literal) put_bytes(to, literal, sizeof(literal) - 1)

static inline char *put_bytes(char *to, const char *bytes, size_t count)
{
    memcpy(to, bytes, count);
    return to + count;
}

static inline char *put_padding(char *to, char filler, unsigned used, unsigned width)
{
    memset(to, filler, COLUMN_SLACK);
    return to + (used < width ? width - used : 0);
}

static inline unsigned decimal_length(uint64_t value)
{
    unsigned digits = 1;
    for (uint64_t limit = 10; digits < PH_NUMBER_SIZE && value >= limit; limit *= 10)
        digits++;
    return digits;
}

/* The last `count` digits of a number. */
static inline char *put_digits(char *to, uint64_t value, unsigned count)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324252627282930313233343536373839"
                                "40414243444546474849505152535455565758596061626364656667686970717273747576777879"
                                "8081828384858687888990919293949596979899";
    unsigned left = count;
    for (; left >= 2; left -= 2, value /= 100)
        memcpy(to + left - 2, pairs + value % 100 * 2, 2);
    if (left)
        *to = (char)('0' + value % 10);
    return to + count;
}

static inline char *put_unsigned(char *to, uint64_t value, unsigned width)
{
    const unsigned digits = decimal_length(value);
    return put_digits(put_padding(to, ' ', digits, width), value, digits);
}

static inline char *put_signed(char *to, int32_t value, unsigned width)
{
    if (value >= 0)
        return put_unsigned(to, (uint64_t)value, width);
    return ph_format_signed(put_padding(to, ' ', decimal_length((uint64_t) - (int64_t)value) + 1, width), value);
}

/* Aligned on the slash. */
static inline char *put_id_pair(char *to, int32_t pid, int32_t tid)
{
    char *after_slash = PUT_LITERAL(put_signed(to, pid, ID_WIDTH), "/");
    to = put_signed(after_slash, tid, 0);
    return put_padding(to, ' ', (unsigned)(to - after_slash), ID_WIDTH);
}

static inline char *put_hex(char *to, uint64_t value, unsigned width)
{
    const unsigned digits = (unsigned)(67 - __builtin_clzll(value | 1)) / 4;
    return ph_format_hex(put_padding(to, ' ', digits, width), value);
}

static inline void print_wide_hex(ph_host *host, uint64_t value)
{
    ph_commit(host, put_hex(ph_room(host, COLUMN_ROOM), value, WIDE_COLUMN));
}

static inline void print_wide_unsigned(ph_host *host, uint64_t value)
{
    ph_commit(host, put_unsigned(ph_room(host, COLUMN_ROOM), value, WIDE_COLUMN));
}

static inline void print_spaces(ph_host *host, size_t count)
{
    for (size_t step; count; count -= step) {
        step = count < COLUMN_SLACK ? count : COLUMN_SLACK;
        ph_commit(host, put_padding(ph_room(host, COLUMN_SLACK), ' ', 0, (unsigned)step));
    }
}

#endif
