/* The growing bytes of a file, in this machine's byte order. Zero is the empty buffer. */
#ifndef PERFHOST_SCAFFOLD_TEST_RECORDING_BUFFER_H
#define PERFHOST_SCAFFOLD_TEST_RECORDING_BUFFER_H

#include "util/memory.h"

typedef ARRAY(uint8_t) byte_buffer;

static inline void buffer_free(byte_buffer *buffer)
{
    free(buffer->items);
}

/* Frees a byte_buffer when it leaves its scope. */
#define AUTO_BUFFER __attribute__((cleanup(buffer_free)))

static inline void put_zeros(byte_buffer *to, size_t count)
{
    if (count)
        (void)ARRAY_REACH(to, to->count + count - 1);
}

static inline void put_bytes(byte_buffer *to, const void *bytes, size_t count)
{
    put_zeros(to, count);
    if (count)
        memcpy(to->items + to->count - count, bytes, count);
}

/* Adds each value as a `Type`. */
#define PUT(to, Type, ...) put_bytes(to, (Type[]){__VA_ARGS__}, sizeof((Type[]){__VA_ARGS__}))

static inline void put_buffer(byte_buffer *to, const byte_buffer *more)
{
    put_bytes(to, more->items, more->count);
}

/* With its NUL. */
static inline void put_string(byte_buffer *to, const char *string)
{
    put_bytes(to, string, strlen(string) + 1);
}

static inline void put_padding(byte_buffer *to, size_t multiple)
{
    put_zeros(to, (multiple - to->count % multiple) % multiple);
}

#endif
