/* A growing string in memory that the host frees. Zero is the empty text. */
#ifndef PERFHOST_SDK_TEXT_H
#define PERFHOST_SDK_TEXT_H

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <perfhost/abi.h>

#define PH_PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

typedef struct ph_text {
    char *bytes;
    size_t length;
    size_t capacity;
} ph_text;

/* Makes room for `count` more bytes and a NUL, and returns where they go. The caller adds to `length`. */
static inline char *ph_text_room(ph_host *host, ph_text *text, size_t count)
{
    if (text->capacity - text->length <= count) {
        text->capacity = 2 * (text->length + count) + 64;
        text->bytes = (char *)host->resize(host, text->bytes, text->capacity);
    }
    return text->bytes + text->length;
}

static inline void ph_text_write(ph_host *host, ph_text *text, const void *bytes, size_t count)
{
    /* The bytes may be part of the text itself, which making room can move. */
    const uintptr_t offset = (uintptr_t)bytes - (uintptr_t)text->bytes;
    char *room = ph_text_room(host, text, count);
    if (count)
        memcpy(room, offset < text->length ? text->bytes + offset : bytes, count);
    text->length += count;
}

static inline void ph_text_add(ph_host *host, ph_text *text, const char *string)
{
    ph_text_write(host, text, string, strlen(string));
}

static inline void ph_text_add_char(ph_host *host, ph_text *text, char character)
{
    *ph_text_room(host, text, 1) = character;
    text->length++;
}

PH_PRINTF_LIKE(3, 0)
static inline void ph_text_vprintf(ph_host *host, ph_text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *room = ph_text_room(host, text, 0);
    const size_t available = text->capacity - text->length;
    const int length = vsnprintf(room, available, format, arguments);
    if (length > 0 && (size_t)length >= available)
        vsnprintf(ph_text_room(host, text, (size_t)length), (size_t)length + 1, format, again);
    text->length += length > 0 ? (size_t)length : 0;
    va_end(again);
}

PH_PRINTF_LIKE(3, 4) static inline void ph_text_printf(ph_host *host, ph_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ph_text_vprintf(host, text, format, arguments);
    va_end(arguments);
}

/* Two hexadecimal digits for each byte. */
static inline void ph_text_add_hex(ph_host *host, ph_text *text, const uint8_t *bytes, size_t count)
{
    char *to = ph_text_room(host, text, 2 * count);
    for (size_t at = 0; at < count; at++) {
        *to++ = "0123456789abcdef"[bytes[at] >> 4];
        *to++ = "0123456789abcdef"[bytes[at] & 15];
    }
    text->length += 2 * count;
}

/* The text with a NUL at its end, valid until it next changes. */
static inline const char *ph_text_string(ph_host *host, ph_text *text)
{
    *ph_text_room(host, text, 0) = '\0';
    return text->bytes;
}

static inline void ph_text_free(ph_host *host, ph_text *text)
{
    host->resize(host, text->bytes, 0);
    *text = (ph_text){NULL, 0, 0};
}

#endif
