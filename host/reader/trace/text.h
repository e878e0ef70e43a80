/* A growing run of characters, without a NUL. Zero is the empty text; free its `items`. */
#ifndef PERFHOST_TRACE_TEXT_H
#define PERFHOST_TRACE_TEXT_H

#include <perfhost/sdk/output.h>

#include "util/memory.h"

typedef ARRAY(char) text_buffer;

/* Makes room for `count` more characters, and returns where they go. Finish with text_commit. */
static inline char *text_room(text_buffer *text, size_t count)
{
    ARRAY_RESERVE(text, text->count + count + 1);
    return text->items + text->count;
}

static inline void text_commit(text_buffer *text, const char *end)
{
    text->count = (size_t)(end - text->items);
}

static inline void text_write(text_buffer *text, const void *bytes, size_t count)
{
    if (count)
        memcpy(text_room(text, count), bytes, count);
    text->count += count;
}

static inline void text_add(text_buffer *text, const char *string)
{
    text_write(text, string, strlen(string));
}

static inline void text_repeat(text_buffer *text, char character, size_t count)
{
    memset(text_room(text, count), character, count);
    text->count += count;
}

static inline void text_decimal(text_buffer *text, uint64_t value)
{
    text_commit(text, ph_format_unsigned(text_room(text, PH_NUMBER_SIZE), value));
}

static inline void text_hex(text_buffer *text, const char *prefix, uint64_t value)
{
    text_add(text, prefix);
    text_commit(text, ph_format_hex(text_room(text, PH_NUMBER_SIZE), value));
}

/* Two hex digits. */
static inline void text_byte(text_buffer *text, uint8_t byte)
{
    text_hex(text, byte < 0x10 ? "0" : "", byte);
}

/* The text with a NUL, valid until it next changes. */
static inline char *text_string(text_buffer *text)
{
    *text_room(text, 0) = '\0';
    return text->items;
}

#endif
