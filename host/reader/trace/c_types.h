/* The integer types that a format names, in a field's declaration, a cast or a sizeof. */
#ifndef PERFHOST_TRACE_C_TYPES_H
#define PERFHOST_TRACE_C_TYPES_H

#include "trace/tokens.h"

struct integer_type {
    /* 0 for a type that only the kernel knows. */
    uint8_t size;
    bool is_signed;
};

struct c_type {
    /* For a pointer, that of its target. */
    struct integer_type integer;
    bool is_pointer;
};

/* Consumes words and stars. */
struct c_type c_type_take(struct tokens *tokens, uint8_t long_size);

/* `size` is 1 to 8. */
static inline uint64_t extend_sign(uint64_t value, uint32_t size)
{
    const unsigned unused_bits = 64 - 8 * size;
    return (uint64_t)((int64_t)(value << unused_bits) >> unused_bits);
}

static inline uint64_t low_bytes(uint64_t value, uint32_t size)
{
    return value & UINT64_MAX >> (64 - 8 * size);
}

/* What a cast gives, extended to 64 bits again. */
static inline uint64_t convert_integer(uint64_t value, struct integer_type type)
{
    return type.is_signed ? extend_sign(value, type.size) : low_bytes(value, type.size);
}

#endif
