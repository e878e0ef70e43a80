#include "input/stream.h"

#include <errno.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "util/os/files.h"
#include "util/os/mapping.h"

/* Small enough to stay in the cache until its records are copied out. */
enum { BUFFER_SIZE = 256 << 10 };

struct stream stream_of_bytes(struct bytes bytes, uint64_t offset)
{
    return (struct stream){
        .kind = STREAM_MAPPED,
        .at = bytes.data,
        .end = bytes.size ? bytes.data + bytes.size : bytes.data,
        .end_offset = offset + bytes.size,
    };
}

static struct stream buffered(enum stream_kind kind)
{
    uint8_t *buffer = must_resize(NULL, BUFFER_SIZE, 1);
    return (struct stream){.kind = kind, .at = buffer, .end = buffer, .buffer = buffer, .cancel = -1};
}

struct stream stream_of_descriptor(int descriptor)
{
    struct stream stream = buffered(STREAM_DESCRIPTOR);
    stream.descriptor = descriptor;
    widen_pipe(descriptor);
    return stream;
}

struct stream stream_of_zstd(void)
{
    struct stream stream = buffered(STREAM_ZSTD);
    stream.unpacker = ZSTD_createDCtx();
    if (!stream.unpacker)
        out_of_memory();
    return stream;
}

void stream_close(struct stream *stream)
{
    ZSTD_freeDCtx(stream->unpacker);
    free(stream->buffer);
    *stream = (struct stream){0};
}

void stream_feed(struct stream *stream, struct bytes packed)
{
    stream->packed = packed;
    stream->unpacked_size = 0;
}

static size_t read_some(struct stream *stream, uint8_t *to, size_t room)
{
    for (;;) {
        struct pollfd waiting[] = {{stream->descriptor, POLLIN, 0}, {stream->cancel, POLLIN, 0}};
        if (poll(waiting, LENGTH_OF(waiting), -1) < 0 && errno == EINTR)
            continue;
        if (waiting[1].revents)
            return 0;
        const ssize_t count = read(stream->descriptor, to, room);
        if (count >= 0)
            return (size_t)count;
        if (errno != EINTR && errno != EAGAIN) {
            stream->failure = strerror(errno);
            return 0;
        }
    }
}

static size_t unpack_some(struct stream *stream, uint8_t *to, size_t room)
{
    ZSTD_outBuffer out = {to, room, 0};
    ZSTD_inBuffer in = {stream->packed.data, stream->packed.size, 0};
    size_t result;
    do
        result = ZSTD_decompressStream(stream->unpacker, &out, &in);
    while (!ZSTD_isError(result) && out.pos == 0 && in.pos < in.size);
    stream->packed = (struct bytes){in.pos < in.size ? stream->packed.data + in.pos : NULL, in.size - in.pos};
    stream->unpacked_size += out.pos;
    if (ZSTD_isError(result))
        stream->failure = "a compressed record cannot be unpacked";
    else if (stream->unpacked_size > MAX_UNPACKED_RECORD)
        stream->failure = "a compressed record unpacks to more than the limit of 256 MiB";
    return stream->failure ? 0 : out.pos;
}

enum { FETCHED_PIECE = 2 << 20, FARTHEST_FETCH = 256 << 20 };

static size_t distance_of_fetch(const struct stream *stream)
{
    return MAX(stream->fetched, stream_offset(stream)) - stream_offset(stream) + FETCHED_PIECE;
}

bool stream_can_fetch(const struct stream *stream)
{
    return stream->kind == STREAM_MAPPED &&
           distance_of_fetch(stream) + FETCHED_PIECE <= MIN(stream_at_hand(stream), FARTHEST_FETCH);
}

void stream_fetch(struct stream *stream)
{
    const size_t distance = distance_of_fetch(stream);
    const uint8_t *page = stream->at + distance - (uintptr_t)(stream->at + distance) % (uintptr_t)getpagesize();
    stream->fetched = stream_offset(stream) + distance;
    advise_pages((struct bytes){page, (size_t)getpagesize()}, MADV_POPULATE_READ);
    advise_pages((struct bytes){page, FETCHED_PIECE}, MADV_DONTNEED);
}

bool stream_fill(struct stream *stream, size_t count)
{
    while (stream_at_hand(stream) < count) {
        if (stream->kind == STREAM_MAPPED || stream->failure)
            return false;
        const size_t kept = stream_at_hand(stream);
        memmove(stream->buffer, stream->at, kept);
        const size_t added =
            (stream->kind == STREAM_ZSTD ? unpack_some : read_some)(stream, stream->buffer + kept, BUFFER_SIZE - kept);
        stream->at = stream->buffer;
        stream->end = stream->buffer + kept + added;
        stream->end_offset += added;
        if (added == 0)
            return false;
    }
    return true;
}
