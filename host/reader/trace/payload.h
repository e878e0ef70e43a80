/* Reading the fields of a payload, which may be shorter than its format says. What is not there is 0, or empty. */
#ifndef PERFHOST_TRACE_PAYLOAD_H
#define PERFHOST_TRACE_PAYLOAD_H

#include "trace/format.h"

struct payload {
    const uint8_t *data;
    size_t size;
    bool swapped;
};

enum { LOCATION_OFFSET_MASK = 0xffff, LOCATION_LENGTH_SHIFT = 16 };

/* Extended with zeros. 0 for a size that no integer has. */
__attribute__((always_inline)) static inline uint64_t payload_number(const struct payload *payload, uint64_t offset,
                                                                     uint32_t size)
{
    if (UNLIKELY(offset >= payload->size))
        return 0;
    struct cursor in = cursor_over(payload->data + offset, payload->size - offset, payload->swapped);
    switch (size) {
    case sizeof(uint64_t):
        return cursor_u64(&in);
    case sizeof(uint32_t):
        return cursor_u32(&in);
    case sizeof(uint16_t):
        return cursor_u16(&in);
    case sizeof(uint8_t):
        return cursor_u8(&in);
    default:
        return 0;
    }
}

/* For a field of an integer type. */
static inline uint64_t payload_integer(const struct payload *payload, const struct field *field)
{
    const uint64_t value = payload_number(payload, field->offset, field->size);
    return field->is_signed ? extend_sign(value, field->size) : value;
}

/* As many of `size` bytes at `offset` as are there. */
static inline struct bytes payload_bytes(const struct payload *payload, uint64_t offset, uint64_t size)
{
    if (offset >= payload->size)
        return (struct bytes){(const uint8_t *)"", 0};
    return (struct bytes){payload->data + offset, MIN(size, payload->size - offset)};
}

/* Where a field's data starts. */
static inline uint32_t payload_start(const struct payload *payload, const struct field *field)
{
    if (field->place < FIELD_DATA_LOC)
        return field->offset;
    const uint32_t offset = payload_number(payload, field->offset, field->size) & LOCATION_OFFSET_MASK;
    return field->place == FIELD_REL_LOC ? offset + field->offset + field->size : offset;
}

/* How long a field's data is said to be. */
static inline uint32_t payload_length(const struct payload *payload, const struct field *field)
{
    if (field->place < FIELD_DATA_LOC)
        return field->place == FIELD_REST ? MAX_PAYLOAD_SIZE : field->size;
    return (uint32_t)payload_number(payload, field->offset, field->size) >> LOCATION_LENGTH_SHIFT;
}

static inline struct bytes payload_field(const struct payload *payload, const struct field *field)
{
    return payload_bytes(payload, payload_start(payload, field), payload_length(payload, field));
}

/* The part before the first NUL. */
static inline struct bytes bytes_before_nul(struct bytes bytes)
{
    return (struct bytes){bytes.data, strnlen((const char *)bytes.data, bytes.size)};
}

#endif
