/* Writing a state in `save`, and reading it in `merge`.
 *
 * A number is unsigned LEB128. Bytes are their count, then the bytes. A string is its bytes with the NUL. */
#ifndef PERFHOST_SDK_STATE_H
#define PERFHOST_SDK_STATE_H

#include <stdbool.h>

#include "dictionary.h"
#include "output.h"

static inline void ph_save_number(ph_host *host, uint64_t value)
{
    char *at = ph_room(host, PH_NUMBER_SIZE);
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at++ = (char)value;
    ph_commit(host, at);
}

static inline void ph_save_bytes(ph_host *host, const void *bytes, size_t count)
{
    ph_save_number(host, count);
    ph_write(host, bytes, count);
}

static inline void ph_save_string(ph_host *host, const char *string)
{
    ph_save_bytes(host, string, strlen(string) + 1);
}

/* A read that fails gives 0 or "" and sets `failed`. Stop loops on it, and end with ph_reader_finish. */
typedef struct ph_reader {
    const uint8_t *at;
    uint64_t left;
    bool failed;
} ph_reader;

static inline ph_reader ph_reader_of(const uint8_t *data, uint64_t size)
{
    return (ph_reader){data, size, false};
}

static inline uint64_t ph_read_number(ph_reader *reader)
{
    uint64_t value = 0;
    for (unsigned shift = 0; reader->left && shift < 64; shift += 7) {
        const uint8_t byte = *reader->at++;
        reader->left--;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    reader->failed = true;
    return 0;
}

/* A number that must be below `limit`, such as an index. */
static inline uint64_t ph_read_below(ph_reader *reader, uint64_t limit)
{
    const uint64_t value = ph_read_number(reader);
    reader->failed |= value >= limit;
    return value < limit ? value : 0;
}

/* The result points into the state. */
static inline const void *ph_read_bytes(ph_reader *reader, size_t *count)
{
    *count = ph_read_number(reader);
    if (*count > reader->left) {
        reader->failed = true;
        *count = 0;
    }
    if (*count == 0)
        return "";
    reader->at += *count;
    reader->left -= *count;
    return reader->at - *count;
}

static inline const char *ph_read_string(ph_reader *reader)
{
    size_t count;
    const char *string = (const char *)ph_read_bytes(reader, &count);
    if (count && string[count - 1] == '\0')
        return string;
    reader->failed = true;
    return "";
}

static inline ph_status ph_reader_finish(ph_host *host, const ph_reader *reader)
{
    if (reader->failed || reader->left)
        return host->fail(host, PH_ERROR, "the saved state is not in this plugin's format. Save it again.");
    return PH_CONTINUE;
}

/* Always PH_CONTINUE, so that `save` can end with it. */
static inline ph_status ph_save_totals(ph_host *host, const ph_totals *totals)
{
    ph_save_number(host, totals->names.count);
    for (uint32_t id = 0; id < totals->names.count; id++) {
        ph_save_string(host, ph_dictionary_name(&totals->names, id));
        ph_save_number(host, ph_counts_get(&totals->sums, id));
    }
    return PH_CONTINUE;
}

/* Adds what ph_save_totals wrote. */
static inline void ph_read_totals(ph_host *host, ph_reader *reader, ph_totals *totals)
{
    for (uint64_t left = ph_read_number(reader); left && !reader->failed; left--) {
        const char *name = ph_read_string(reader);
        ph_totals_add(host, totals, name, ph_read_number(reader));
    }
}

#endif
