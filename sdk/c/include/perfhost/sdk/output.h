/* Writing the result. These write straight into the host's buffer, and the host notices a failed write. */
#ifndef PERFHOST_SDK_OUTPUT_H
#define PERFHOST_SDK_OUTPUT_H

#include "text.h"

/* Makes room for `count` bytes, at most PH_OUTPUT_ROOM, and returns where they go. Finish with ph_commit. */
static inline char *ph_room(ph_host *host, size_t count)
{
    if ((size_t)(host->output->end - host->output->cursor) < count)
        host->make_room(host, count);
    return host->output->cursor;
}

/* `end` is one past the last byte written since ph_room. */
static inline void ph_commit(ph_host *host, char *end)
{
    host->output->cursor = end;
}

static inline void ph_write(ph_host *host, const void *bytes, size_t count)
{
    ph_output *output = host->output;
    if ((size_t)(output->end - output->cursor) < count) {
        host->write(host, bytes, count);
    } else if (count) {
        memcpy(output->cursor, bytes, count);
        output->cursor += count;
    }
}

static inline void ph_print(ph_host *host, const char *string)
{
    ph_write(host, string, strlen(string));
}

static inline void ph_print_char(ph_host *host, char character)
{
    char *room = ph_room(host, 1);
    *room = character;
    ph_commit(host, room + 1);
}

/* The most bytes that a ph_format_ function writes. */
#define PH_NUMBER_SIZE 20

/* Each ph_format_ function writes a number at `to`, without a NUL, and returns its end. */
static inline char *ph_format_unsigned(char *to, uint64_t value)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324252627282930313233343536373839"
                                "40414243444546474849505152535455565758596061626364656667686970717273747576777879"
                                "8081828384858687888990919293949596979899";
    size_t digits = 1;
    uint64_t rest = value;
    for (; rest >= 10000; rest /= 10000)
        digits += 4;
    digits += (size_t)(rest >= 10) + (size_t)(rest >= 100) + (size_t)(rest >= 1000);
    char *at = to + digits;
    for (; value >= 100; value /= 100)
        memcpy(at -= 2, pairs + 2 * (value % 100), 2);
    *to = pairs[2 * value];
    at[-1] = pairs[2 * value + 1];
    return to + digits;
}

static inline char *ph_format_signed(char *to, int64_t value)
{
    if (value < 0)
        *to++ = '-';
    return ph_format_unsigned(to, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

/* Lower case, without "0x". */
static inline char *ph_format_hex(char *to, uint64_t value)
{
    char *end = to + (67 - __builtin_clzll(value | 1)) / 4;
    for (char *at = end; at > to; value >>= 4)
        *--at = "0123456789abcdef"[value & 15];
    return end;
}

static inline void ph_print_unsigned(ph_host *host, uint64_t value)
{
    ph_commit(host, ph_format_unsigned(ph_room(host, PH_NUMBER_SIZE), value));
}

static inline void ph_print_signed(ph_host *host, int64_t value)
{
    ph_commit(host, ph_format_signed(ph_room(host, PH_NUMBER_SIZE), value));
}

static inline void ph_print_hex(ph_host *host, uint64_t value)
{
    ph_commit(host, ph_format_hex(ph_room(host, PH_NUMBER_SIZE), value));
}

/* Several times slower than the functions above. */
PH_PRINTF_LIKE(2, 3) static inline void ph_printf(ph_host *host, const char *format, ...)
{
    enum { USUAL_LINE = 1024 };
    char *room = ph_room(host, USUAL_LINE);
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(room, USUAL_LINE, format, arguments);
    va_end(arguments);
    if (length < USUAL_LINE) {
        ph_commit(host, room + (length > 0 ? length : 0));
        return;
    }
    ph_text text = {NULL, 0, 0};
    va_start(arguments, format);
    ph_text_vprintf(host, &text, format, arguments);
    va_end(arguments);
    ph_write(host, text.bytes, text.length);
    ph_text_free(host, &text);
}

#endif
