/* How the exports spell values that are neither a name nor one number. */
#ifndef PERFHOST_EXAMPLES_VALUES_H
#define PERFHOST_EXAMPLES_VALUES_H

#include <perfhost/plugin.h>

/* A word for a PH_END_ value. */
const char *stack_end_word(uint32_t end);
/* A word for a PH_MODE_ value. */
const char *mode_word(uint32_t mode);

/* Adds a tracepoint's array as a JSON array of numbers. */
void add_json_array(ph_host *host, ph_text *text, const ph_trace_array *array);
/* Adds two hexadecimal digits for each byte. */
void add_hex_bytes(ph_host *host, ph_text *text, const uint8_t *bytes, size_t count);

static inline bool is_signed_type(uint32_t type)
{
    return type == PH_TYPE_INT8 || type == PH_TYPE_INT16 || type == PH_TYPE_INT32 || type == PH_TYPE_INT64;
}

#endif
