/* Writing protocol buffers into a text. */
#ifndef PERFHOST_FORMATS_PROTOBUF_H
#define PERFHOST_FORMATS_PROTOBUF_H

#include <perfhost/plugin.h>

enum { WIRE_VARINT = 0, WIRE_BYTES = 2, WIRE_TYPE_BITS = 3, LONGEST_VARINT = 10 };

static inline void put_varint(ph_host *host, ph_text *message, uint64_t value)
{
    char *at = ph_text_room(host, message, LONGEST_VARINT);
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at++ = (char)value;
    message->length = (size_t)(at - message->bytes);
}

/* A field that is 0 is left out. */
static inline void put_number(ph_host *host, ph_text *message, unsigned field, uint64_t value)
{
    if (!value)
        return;
    put_varint(host, message, field << WIRE_TYPE_BITS | WIRE_VARINT);
    put_varint(host, message, value);
}

static inline void put_bytes(ph_host *host, ph_text *message, unsigned field, const void *bytes, size_t count)
{
    put_varint(host, message, field << WIRE_TYPE_BITS | WIRE_BYTES);
    put_varint(host, message, count);
    ph_text_write(host, message, bytes, count);
}

/* Moves `part`, a message or packed numbers, into a field, and leaves it empty for its next use. */
static inline void put_part(ph_host *host, ph_text *message, unsigned field, ph_text *part)
{
    put_bytes(host, message, field, part->bytes, part->length);
    part->length = 0;
}

#endif
