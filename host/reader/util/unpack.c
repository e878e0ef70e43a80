#include "util/unpack.h"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <lzma.h>
#include <zstd.h>
#include <zstd_errors.h>

enum outcome { UNPACKED, NEEDS_ROOM, DAMAGED };

/* `*size` is the room in `to`, and gets the size of the result. */
typedef enum outcome unpack_function(struct bytes packed, uint8_t *to, size_t *size);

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

static unpack_function *function_for(struct bytes packed)
{
    static const struct {
        const char *magic;
        unpack_function *unpack;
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
    unpack_function *attempt = packed.size <= MAX_UNPACKED_SIZE ? function_for(packed) : NULL;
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

/* libdeflate cannot stop and go on. ISA-L can, at nearly its speed. It must take just what unpack_exactly takes. */
struct unpacker {
    ZSTD_inBuffer in;
    /* NULL for zlib. */
    ZSTD_DCtx *zstd;
    bool has_ended;
    struct inflate_state inflater;
    /* ISA-L's own sum is slower, and leaves the vector registers in a state that slows other code down. */
    uint32_t adler;
};

/* zlib's own fields are big-endian. */
static struct cursor zlib_field(const struct unpacker *unpacker, size_t offset, size_t size)
{
    return cursor_at((struct bytes){unpacker->in.src, unpacker->in.size}, offset, size,
                     __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
}

/* After a wrong header there is nothing to read. */
static void take_zlib_header(struct unpacker *unpacker)
{
    /* The method is deflate, the window has at most 32 KB, and there is no dictionary. */
    enum { FIXED_BITS = 0x8f20, THEIR_VALUE = 0x0800, CHECK_DIVISOR = 31 };
    struct cursor in = zlib_field(unpacker, 0, sizeof(uint16_t));
    const uint16_t header = cursor_u16(&in);
    if ((header & FIXED_BITS) == THEIR_VALUE && header % CHECK_DIVISOR == 0)
        unpacker->in.pos = sizeof header;
    else
        unpacker->in.size = 0;
}

struct unpacker *unpacker_new(enum packing packing, struct bytes packed)
{
    struct unpacker *unpacker = NEW(struct unpacker);
    unpacker->in = (ZSTD_inBuffer){packed.data, packed.size};
    if (packing == PACKED_WITH_ZSTD && !(unpacker->zstd = ZSTD_createDCtx()))
        out_of_memory();
    isal_inflate_init(&unpacker->inflater);
    unpacker->adler = 1;
    if (!unpacker->zstd)
        take_zlib_header(unpacker);
    return unpacker;
}

static bool inflate_some(struct unpacker *unpacker, ZSTD_outBuffer *out)
{
    struct inflate_state *inflater = &unpacker->inflater;
    inflater->next_in = (uint8_t *)unpacker->in.src + unpacker->in.pos;
    inflater->avail_in = (uint32_t)MIN(unpacker->in.size - unpacker->in.pos, (size_t)INT32_MAX);
    inflater->next_out = (uint8_t *)out->dst + out->pos;
    inflater->avail_out = (uint32_t)(out->size - out->pos);
    const int result = isal_inflate(inflater);
    unpacker->in.pos = (size_t)(inflater->next_in - (const uint8_t *)unpacker->in.src);
    out->pos = out->size - inflater->avail_out;
    unpacker->has_ended = inflater->block_state == ISAL_BLOCK_FINISH;
    return result == ISAL_DECOMP_OK;
}

/* A linker may have packed the section as several frames. */
static bool unzstd_some(struct unpacker *unpacker, ZSTD_outBuffer *out)
{
    const size_t result = ZSTD_decompressStream(unpacker->zstd, out, &unpacker->in);
    unpacker->has_ended = result == 0 && unpacker->in.pos == unpacker->in.size;
    return !ZSTD_isError(result);
}

/* False if the data is damaged. Otherwise it stops when `out` is full, or the data has ended. */
static bool fill(struct unpacker *unpacker, ZSTD_outBuffer *out)
{
    while (out->pos < out->size && !unpacker->has_ended) {
        const size_t before = out->pos + unpacker->in.pos;
        if (!(unpacker->zstd ? unzstd_some : inflate_some)(unpacker, out) ||
            (out->pos + unpacker->in.pos == before && !unpacker->has_ended))
            return false;
    }
    return true;
}

bool unpacker_take(struct unpacker *unpacker, uint8_t *to, size_t size)
{
    ZSTD_outBuffer out = {to, size};
    const bool is_sound = fill(unpacker, &out) && out.pos == size;
    if (!unpacker->zstd)
        unpacker->adler = libdeflate_adler32(unpacker->adler, to, out.pos);
    return is_sound;
}

size_t unpacker_taken(const struct unpacker *unpacker)
{
    return unpacker->in.pos;
}

/* The sum follows the last block, past which ISA-L has read ahead. Padding may follow the sum. */
static bool has_right_sum(const struct unpacker *unpacker)
{
    const size_t read_ahead = (size_t)unpacker->inflater.read_in_length / 8;
    struct cursor in = zlib_field(unpacker, unpacker->in.pos - read_ahead, sizeof(uint32_t));
    return cursor_u32(&in) == unpacker->adler && !in.overran;
}

bool unpacker_end(struct unpacker *unpacker)
{
    ZSTD_outBuffer surplus = {&(uint8_t){0}, 1};
    const bool is_whole = fill(unpacker, &surplus) && surplus.pos == 0 && (unpacker->zstd || has_right_sum(unpacker));
    ZSTD_freeDCtx(unpacker->zstd);
    free(unpacker);
    return is_whole;
}
