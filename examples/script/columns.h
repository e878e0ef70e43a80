/* Numbers and words in columns, without printf. Each writes at `to` and returns its end; it may scribble on the
 * COLUMN_SLACK bytes after that. A width is at most 16. */
#ifndef SCRIPT_COLUMNS_H
#define SCRIPT_COLUMNS_H

#include <endian.h>

#include <perfhost/plugin.h>

enum { COLUMN_SLACK = 16, WIDE_COLUMN = 16, COLUMN_ROOM = PH_NUMBER_SIZE + COLUMN_SLACK + 4 };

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

enum { DIGITS_IN_WORD = 8, FIRST_LONGER_NUMBER = 100000000 };

/* The eight digits of a shorter number, one in each byte, from the lowest. Each step halves all the parts at once, and
 * divides by multiplying. */
static inline uint64_t digits_of(uint32_t value)
{
    const uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    const uint64_t hundreds = fours * 10486 >> 20 & 0x7f0000007fULL;
    const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000fULL;
    return tens | (twos - 10 * tens) << 8;
}

/* The last `count` of those, at least one. */
static inline char *put_digits(char *to, uint64_t digits, unsigned count)
{
    const uint64_t text = htole64((digits + 0x3030303030303030ULL) >> 8 * (DIGITS_IN_WORD - count));
    memcpy(to, &text, sizeof text);
    return to + count;
}

static inline char *put_unsigned(char *to, uint64_t value, unsigned width)
{
    if (value >= FIRST_LONGER_NUMBER)
        return ph_format_unsigned(put_padding(to, ' ', decimal_length(value), width), value);
    const uint64_t digits = digits_of((uint32_t)value);
    const unsigned count = DIGITS_IN_WORD - (unsigned)__builtin_ctzll(digits | 1ULL << 56) / 8;
    return put_digits(put_padding(to, ' ', count, width), digits, count);
}

static inline char *put_signed(char *to, int32_t value, unsigned width)
{
    if (value >= 0)
        return put_unsigned(to, (uint64_t)value, width);
    return ph_format_signed(put_padding(to, ' ', decimal_length((uint64_t) - (int64_t)value) + 1, width), value);
}

/* Aligned on the slash. */
static inline char *put_id_pair(char *to, int32_t pid, int32_t tid, unsigned width)
{
    char *after_slash = PUT_LITERAL(put_signed(to, pid, width), "/");
    to = put_signed(after_slash, tid, 0);
    return put_padding(to, ' ', (unsigned)(to - after_slash), width);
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
