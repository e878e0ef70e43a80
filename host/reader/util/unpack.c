#include "util/unpack.h"

#include <libdeflate.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

enum outcome { UNPACKED, NEEDS_ROOM, DAMAGED };

/* `*size` is the room in `to`, and gets the size of the result. */
typedef enum outcome unpacker(struct bytes packed, uint8_t *to, size_t *size);

static enum outcome from_xz(struct bytes packed, uint8_t *to, size_t *size)
{
    uint64_t memory_limit = MAX_UNPACKED_SIZE;
    size_t taken = 0;
    const size_t room = *size;
    *size = 0;
    const lzma_ret result =
        lzma_stream_buffer_decode(&memory_limit, 0, NULL, packed.data, &taken, packed.size, to, size, room);
    if (result == LZMA_MEM_ERROR)
        out_of_memory();
    return result == LZMA_OK ? UNPACKED : result == LZMA_BUF_ERROR ? NEEDS_ROOM : DAMAGED;
}

static enum outcome from_zstd(struct bytes packed, uint8_t *to, size_t *size)
{
    *size = ZSTD_decompress(to, *size, packed.data, packed.size);
    if (!ZSTD_isError(*size))
        return UNPACKED;
    if (ZSTD_getErrorCode(*size) == ZSTD_error_memory_allocation)
        out_of_memory();
    return ZSTD_getErrorCode(*size) == ZSTD_error_dstSize_tooSmall ? NEEDS_ROOM : DAMAGED;
}

static enum outcome inflate_with(__typeof__(libdeflate_zlib_decompress) *inflate, struct bytes packed, uint8_t *to,
                                 size_t *size)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater)
        out_of_memory();
    const enum libdeflate_result result = inflate(inflater, packed.data, packed.size, to, *size, size);
    libdeflate_free_decompressor(inflater);
    return result == LIBDEFLATE_SUCCESS ? UNPACKED : result == LIBDEFLATE_INSUFFICIENT_SPACE ? NEEDS_ROOM : DAMAGED;
}

static enum outcome from_gzip(struct bytes packed, uint8_t *to, size_t *size)
{
    return inflate_with(libdeflate_gzip_decompress, packed, to, size);
}

bool unpack_exactly(enum packing packing, struct bytes packed, uint8_t *to, size_t size)
{
    size_t got = size;
    const enum outcome outcome = packing == PACKED_WITH_ZSTD
                                     ? from_zstd(packed, to, &got)
                                     : inflate_with(libdeflate_zlib_decompress, packed, to, &got);
    return outcome == UNPACKED && got == size;
}

static unpacker *unpacker_for(struct bytes packed)
{
    static const struct {
        const char *magic;
        unpacker *unpack;
    } formats[] = {{"\3757zXZ", from_xz}, {"\x28\xb5\x2f\xfd", from_zstd}, {"\x1f\x8b", from_gzip}};
    for (size_t at = 0; at < LENGTH_OF(formats); at++) {
        const size_t length = strlen(formats[at].magic);
        if (packed.size >= length && memcmp(packed.data, formats[at].magic, length) == 0)
            return formats[at].unpack;
    }
    return NULL;
}

void *unpack(struct bytes packed, size_t *size)
{
    enum { USUAL_RATIO = 8 };
    unpacker *attempt = packed.size <= MAX_UNPACKED_SIZE ? unpacker_for(packed) : NULL;
    for (size_t room = packed.size * USUAL_RATIO; attempt; room *= 4) {
        *size = MIN(room, (size_t)MAX_UNPACKED_SIZE);
        uint8_t *to = must_resize(NULL, *size, 1);
        const enum outcome outcome = attempt(packed, to, size);
        if (outcome == UNPACKED)
            return must_resize(to, *size, 1);
        free(to);
        if (outcome == DAMAGED || room >= MAX_UNPACKED_SIZE)
            break;
    }
    return NULL;
}
