/* Bytes to read in order: from a mapped file, a descriptor, or the compressed records of another stream. */
#ifndef PERFHOST_INPUT_STREAM_H
#define PERFHOST_INPUT_STREAM_H

#include "util/cursor.h"

/* The most that one compressed record may unpack to. perf's ring buffer bounds it. */
#define MAX_UNPACKED_RECORD (256ULL << 20)

enum stream_kind { STREAM_MAPPED, STREAM_DESCRIPTOR, STREAM_ZSTD };

struct stream {
    /* The bytes at hand, which need not be aligned. Those of a mapped stream never move. */
    const uint8_t *at;
    const uint8_t *end;
    /* How far into the input `end` is. */
    uint64_t end_offset;
    enum stream_kind kind;
    /* Why no more bytes come, when that is not simply the end. */
    const char *failure;

    /* Of a mapped file: the offset up to which stream_fetch has gone. */
    uint64_t fetched;

    uint8_t *buffer;
    int descriptor;
    /* A read gives up when this descriptor becomes readable; -1 for none. */
    int cancel;
    struct ZSTD_DCtx_s *unpacker;
    struct bytes packed;
    uint64_t unpacked_size;
};

/* `offset` is where the bytes lie in their file. */
struct stream stream_of_bytes(struct bytes bytes, uint64_t offset);
/* It borrows the descriptor. */
struct stream stream_of_descriptor(int descriptor);
struct stream stream_of_zstd(void);
void stream_close(struct stream *stream);

/* Gives a zstd stream the next piece, which must stay in place until stream_fill has returned false. */
void stream_feed(struct stream *stream, struct bytes packed);

/* Tries to have `count` bytes at hand, at most a record of the largest size. It may move those that are. */
bool stream_fill(struct stream *stream, size_t count);

/* For a reader that has time to spare: these bring a mapped file's next bytes from the disk, a piece at a time. */
bool stream_can_fetch(const struct stream *stream);
void stream_fetch(struct stream *stream);

static inline size_t stream_at_hand(const struct stream *stream)
{
    return (size_t)(stream->end - stream->at);
}

static inline uint64_t stream_offset(const struct stream *stream)
{
    return stream->end_offset - stream_at_hand(stream);
}

#endif
