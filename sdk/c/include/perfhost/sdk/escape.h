/* Keeping untrusted names as text in JSON, CSV, markup and on a terminal. The result is always valid UTF-8: a byte
 * that is not becomes U+FFFD. */
#ifndef PERFHOST_SDK_ESCAPE_H
#define PERFHOST_SDK_ESCAPE_H

#include <stdbool.h>

#include "output.h"

#define PH_REPLACEMENT_CHARACTER "\xef\xbf\xbd"

/* The length of the valid UTF-8 character at the start of a string, or 0. */
static inline size_t ph_utf8_length(const char *string)
{
    const unsigned char *bytes = (const unsigned char *)string;
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4)
        return 0;
    const size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    /* The range of the second byte rules out overlong forms, surrogates and values past U+10FFFF. */
    const unsigned lowest = bytes[0] == 0xe0 ? 0xa0 : bytes[0] == 0xf0 ? 0x90 : 0x80;
    const unsigned highest = bytes[0] == 0xed ? 0x9f : bytes[0] == 0xf4 ? 0x8f : 0xbf;
    if (bytes[1] < lowest || bytes[1] > highest)
        return 0;
    for (size_t at = 2; at < length; at++)
        if ((bytes[at] & 0xc0) != 0x80)
            return 0;
    return length;
}

typedef enum ph_escaping {
    /* Only makes it valid UTF-8. */
    PH_AS_UTF8,
    /* For one line of a table: control characters become '?'. */
    PH_AS_LINE,
    /* A quoted JSON string. '<' is escaped too, so that it can stand inside a script element. */
    PH_AS_JSON,
    /* A CSV field, quoted when it must be. One that a spreadsheet would run as a formula gets a leading "'". */
    PH_AS_CSV,
    /* HTML or XML, in an element or a quoted attribute. */
    PH_AS_MARKUP,
} ph_escaping;

/* What stands for one ASCII character, or NULL when it stands for itself. */
static inline const char *ph_escape_ascii_(ph_escaping escaping, char character, char scratch[8])
{
    const bool control = character < ' ' || character == 0x7f;
    switch (escaping) {
    case PH_AS_LINE:
        return control ? "?" : NULL;
    case PH_AS_JSON:
        if (character == '"' || character == '\\')
            return character == '"' ? "\\\"" : "\\\\";
        if (!control && character != '<')
            return NULL;
        memcpy(scratch, "\\u0000", sizeof "\\u0000");
        ph_format_hex(scratch + (character < 0x10 ? 5 : 4), (unsigned char)character);
        return scratch;
    case PH_AS_CSV:
        return character == '"' ? "\"\"" : NULL;
    case PH_AS_MARKUP:
        if (control)
            return PH_REPLACEMENT_CHARACTER;
        if (!strchr("<>&\"'", character))
            return NULL;
        snprintf(scratch, 8, "&#%u;", (unsigned char)character);
        return scratch;
    default:
        return NULL;
    }
}

static inline void ph_escape_emit_(ph_host *host, ph_text *text, const char *bytes, size_t count)
{
    if (text)
        ph_text_write(host, text, bytes, count);
    else
        ph_write(host, bytes, count);
}

/* Whether a byte is sure to stand for itself, however it is escaped. */
static inline bool ph_is_plain_(char byte)
{
    const uint64_t below_64 = ~0ULL << ' ' & ~(1ULL << '"' | 1ULL << '&' | 1ULL << '\'' | 1ULL << '<' | 1ULL << '>');
    const uint64_t from_64 = ~(1ULL << ('\\' - 64) | 1ULL << (0x7f - 64));
    const unsigned code = (unsigned char)byte;
    return (code < 64 ? below_64 : code < 128 ? from_64 : 0) >> code % 64 & 1;
}

/* Adds to `text`; with NULL, to the output. */
static inline void ph_text_add_escaped(ph_host *host, ph_text *text, ph_escaping escaping, const char *string)
{
    const bool csv = escaping == PH_AS_CSV;
    const bool quoted = escaping == PH_AS_JSON || (csv && strpbrk(string, "\",\r\n"));
    ph_escape_emit_(host, text, "\"", quoted);
    ph_escape_emit_(host, text, "'", csv && string[0] && strchr("=+-@\t\r", string[0]));
    const char *plain = string;
    for (;;) {
        while (ph_is_plain_(*string))
            string++;
        if (!*string)
            break;
        char scratch[8];
        const size_t length = ph_utf8_length(string);
        /* XML has no U+FFFE or U+FFFF. */
        const bool forbidden = escaping == PH_AS_MARKUP && length == 3 && memcmp(string, "\xef\xbf", 2) == 0 &&
                               (unsigned char)string[2] >= 0xbe;
        const bool is_c1 = length == 2 && (unsigned char)string[0] == 0xc2 && (unsigned char)string[1] < 0xa0;
        const char *replacement = length == 0 || forbidden          ? PH_REPLACEMENT_CHARACTER
                                  : length == 1                     ? ph_escape_ascii_(escaping, *string, scratch)
                                  : is_c1 && escaping == PH_AS_LINE ? "?"
                                                                    : NULL;
        if (replacement) {
            ph_escape_emit_(host, text, plain, (size_t)(string - plain));
            ph_escape_emit_(host, text, replacement, strlen(replacement));
            plain = string += length ? length : 1;
        } else {
            string += length;
        }
    }
    ph_escape_emit_(host, text, plain, (size_t)(string - plain));
    ph_escape_emit_(host, text, "\"", quoted);
}

static inline void ph_print_escaped(ph_host *host, ph_escaping escaping, const char *string)
{
    ph_text_add_escaped(host, NULL, escaping, string);
}

#endif
