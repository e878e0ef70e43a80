/* A payload's strings and arrays as plugins get them: ending with a NUL, aligned, and in this machine's byte order. */
#ifndef PERFHOST_TRACE_VALUES_H
#define PERFHOST_TRACE_VALUES_H

#include <perfhost/abi.h>

#include "trace/payload.h"

/* Memory for the values of one sample. The usual amount costs no allocation. Zero is the empty one. */
struct scratch {
    size_t used;
    struct arena overflow;
    _Alignas(uint64_t) char usual[16 << 10];
};

/* Aligned to 8 bytes, and valid until the next scratch_clear. */
static inline void *scratch_take(struct scratch *scratch, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (UNLIKELY(size > sizeof scratch->usual - scratch->used))
        return arena_allocate(&scratch->overflow, size);
    scratch->used += size;
    return scratch->usual + scratch->used - size;
}

static inline void scratch_clear(struct scratch *scratch)
{
    scratch->used = 0;
    if (UNLIKELY(scratch->overflow.chunks))
        arena_free(&scratch->overflow);
}

/* The copy is followed by a NUL. */
char *scratch_copy(struct scratch *scratch, const void *bytes, size_t size);

/* These point into the payload where they can, and into the scratch memory otherwise. */
const char *field_string(const struct field *field, const struct payload *payload, struct scratch *scratch);
const ph_trace_array *field_array(const struct field *field, const struct payload *payload, struct scratch *scratch);

/* A string, or an array of bytes. */
static inline bool field_can_be_string(const struct field *field)
{
    return field->type == PH_TYPE_STRING || (field->type == PH_TYPE_ARRAY && field->element_size == 1);
}

#endif
