#include "util/unpack.h"

#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

#define ZLIB_CONST
#include <zlib.h>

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
    return result == LZMA_OK ? UNPACKED : result == LZMA_BUF_ERROR ? NEEDS_ROOM : DAMAGED;
}

static enum outcome from_zstd(struct bytes packed, uint8_t *to, size_t *size)
{
    *size = ZSTD_decompress(to, *size, packed.data, packed.size);
    if (!ZSTD_isError(*size))
        return UNPACKED;
    return ZSTD_getErrorCode(*size) == ZSTD_error_dstSize_tooSmall ? NEEDS_ROOM : DAMAGED;
}

static enum outcome from_gzip(struct bytes packed, uint8_t *to, size_t *size)
{
    enum { EXPECT_GZIP = 16 };
    z_stream stream = {.next_in = packed.data, .avail_in = (uInt)packed.size, .next_out = to, .avail_out = (uInt)*size};
    if (inflateInit2(&stream, MAX_WBITS + EXPECT_GZIP) != Z_OK)
        return DAMAGED;
    const int result = inflate(&stream, Z_FINISH);
    inflateEnd(&stream);
    *size = stream.total_out;
    return result == Z_STREAM_END ? UNPACKED : stream.avail_out == 0 ? NEEDS_ROOM : DAMAGED;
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
        /* A lack of memory costs these names, not the run. */
        uint8_t *to = malloc(*size);
        const enum outcome outcome = to ? attempt(packed, to, size) : DAMAGED;
        if (outcome == UNPACKED)
            return must_resize(to, *size, 1);
        free(to);
        if (outcome == DAMAGED || room >= MAX_UNPACKED_SIZE)
            break;
    }
    return NULL;
}
