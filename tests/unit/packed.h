/* Seeded bytes that compress about as well as debug data, and their compressed forms. */
#ifndef PERFHOST_TESTS_PACKED_H
#define PERFHOST_TESTS_PACKED_H

#include <libdeflate.h>
#include <zstd.h>

#include "unit.h"
#include "util/unpack.h"

/* The caller frees each result. */
static inline uint8_t *plain_bytes(uint64_t *seed, size_t size)
{
    uint8_t *bytes = must_allocate(size, 1);
    for (size_t at = 0; at < size;) {
        const size_t distance = at && random_below(seed, 2) ? 1 + random_below(seed, MIN(at, (size_t)30000)) : 0;
        for (size_t left = 1 + random_below(seed, distance ? 40 : 8); left && at < size; left--, at++)
            bytes[at] = distance ? bytes[at - distance] : (uint8_t)random_below(seed, 64);
    }
    return bytes;
}

static inline uint8_t *packed_bytes(enum packing packing, struct bytes plain, int level, size_t *size)
{
    const size_t room = 2 * plain.size + 1024;
    uint8_t *packed = must_allocate(room, 1);
    if (packing == PACKED_WITH_ZSTD) {
        *size = ZSTD_compress(packed, room, plain.data, plain.size, level);
    } else {
        struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(level);
        *size = libdeflate_zlib_compress(compressor, plain.data, plain.size, packed, room);
        libdeflate_free_compressor(compressor);
    }
    assert_uint_in_range(*size, 1, room);
    /* So that a sanitizer sees a read past its end. */
    return must_resize(packed, *size, 1);
}

#endif
