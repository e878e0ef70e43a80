/* Takes lines, words and hexadecimal numbers from untrusted text. */
#ifndef PERFHOST_UTIL_TEXT_H
#define PERFHOST_UTIL_TEXT_H

#include <ctype.h>

#include "util/cursor.h"

/* The next line without its LF or CRLF. The last one may lack them. */
static inline struct cursor take_line(struct cursor *text)
{
    const uint8_t *end = memchr(text->at, '\n', text->left);
    struct cursor line = cursor_part(text, end ? (size_t)(end - text->at) : text->left);
    cursor_bytes(text, end != NULL);
    line.left -= line.left > 0 && line.at[line.left - 1] == '\r';
    return line;
}

static inline bool is_blank(uint8_t letter)
{
    return letter == ' ' || letter == '\t';
}

/* False if there were none. */
static inline bool skip_blanks(struct cursor *line)
{
    size_t count = 0;
    while (count < line->left && is_blank(line->at[count]))
        count++;
    cursor_bytes(line, count);
    return count > 0;
}

/* Up to the next tab. */
static inline struct cursor take_field(struct cursor *line)
{
    const uint8_t *tab = line->left ? memchr(line->at, '\t', line->left) : NULL;
    return cursor_part(line, tab ? (size_t)(tab - line->at) : line->left);
}

/* A number, with or without "0x", and the blanks that must follow it. */
static inline bool take_hex(struct cursor *line, uint64_t *number)
{
    if (line->left > 2 && line->at[0] == '0' && (line->at[1] | ' ') == 'x')
        cursor_bytes(line, 2);
    uint64_t value = 0;
    size_t count = 0;
    for (; count < line->left && value >> 60 == 0 && isxdigit(line->at[count]); count++) {
        /* No branch on digit or letter, which the processor cannot foresee. Letters have bit 6. */
        const unsigned digit = line->at[count];
        value = value << 4 | ((digit & 0xf) + (digit >> 6) * 9);
    }
    cursor_bytes(line, count);
    *number = value;
    return count > 0 && skip_blanks(line);
}

#endif
