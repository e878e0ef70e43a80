/* The one way to read untrusted bytes: bounds and byte order are checked here. A read past the end gives zeros and
 * sets `overran`, so a parser reads all its fields and asks once. */
#ifndef PERFHOST_UTIL_CURSOR_H
#define PERFHOST_UTIL_CURSOR_H

#include "util/memory.h"

struct bytes {
    const uint8_t *data;
    size_t size;
};

struct cursor {
    const uint8_t *at;
    size_t left;
    bool swapped;
    bool overran;
};

static inline struct cursor cursor_over(const void *data, size_t size, bool swapped)
{
    return (struct cursor){data, size, swapped, false};
}

/* NULL when fewer than `size` are left. */
static inline const uint8_t *cursor_bytes(struct cursor *in, uint64_t size)
{
    if (UNLIKELY(size > in->left || !in->at)) {
        in->overran |= size > 0;
        in->left = 0;
        return NULL;
    }
    in->at += size;
    in->left -= size;
    return in->at - size;
}

static inline const void *cursor_array(struct cursor *in, uint64_t count, size_t item_size)
{
    return cursor_bytes(in, count > in->left ? UINT64_MAX : count * item_size);
}

static inline void cursor_copy(struct cursor *in, void *to, size_t size)
{
    const uint8_t *from = cursor_bytes(in, size);
    if (from)
        memcpy(to, from, size);
    else
        memset(to, 0, size);
}

static inline uint8_t cursor_u8(struct cursor *in)
{
    uint8_t value;
    cursor_copy(in, &value, sizeof value);
    return value;
}

static inline uint16_t cursor_u16(struct cursor *in)
{
    uint16_t value;
    cursor_copy(in, &value, sizeof value);
    return in->swapped ? __builtin_bswap16(value) : value;
}

static inline uint32_t cursor_u32(struct cursor *in)
{
    uint32_t value;
    cursor_copy(in, &value, sizeof value);
    return in->swapped ? __builtin_bswap32(value) : value;
}

static inline int32_t cursor_i32(struct cursor *in)
{
    return (int32_t)cursor_u32(in);
}

static inline uint64_t cursor_u64(struct cursor *in)
{
    uint64_t value;
    cursor_copy(in, &value, sizeof value);
    return in->swapped ? __builtin_bswap64(value) : value;
}

/* A string that ends with a NUL, in place; "" when there is no NUL. */
static inline const char *cursor_string(struct cursor *in)
{
    const uint8_t *nul = in->left ? memchr(in->at, 0, in->left) : NULL;
    const uint8_t *string = cursor_bytes(in, nul ? (uint64_t)(nul - in->at) + 1 : UINT64_MAX);
    return string ? (const char *)string : "";
}

/* A cursor over the next `size` bytes, which it consumes. */
static inline struct cursor cursor_part(struct cursor *in, uint64_t size)
{
    const uint8_t *data = cursor_bytes(in, size);
    return (struct cursor){data, data ? size : 0, in->swapped, in->overran};
}

/* A cursor over `size` bytes at `offset` in `whole`. It has overrun if they are not all there. */
static inline struct cursor cursor_at(struct bytes whole, uint64_t offset, uint64_t size, bool swapped)
{
    struct cursor in = cursor_over(whole.data, whole.size, swapped);
    cursor_bytes(&in, offset);
    return cursor_part(&in, size);
}

#endif
