/* zlib, straight into the host's output buffer. */
#include "gzip.h"

#include <limits.h>
#include <zlib.h>

enum { WITH_GZIP_HEADER = 16, DEFAULT_MEMORY_LEVEL = 8 };

ph_status write_gzipped(ph_host *host, const ph_text *text)
{
    z_stream stream = {.next_in = (Bytef *)text->bytes};
    int result = deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + WITH_GZIP_HEADER, DEFAULT_MEMORY_LEVEL,
                              Z_DEFAULT_STRATEGY);
    while (result == Z_OK) {
        const size_t left = text->length - stream.total_in;
        stream.avail_in = left < UINT_MAX ? (uInt)left : UINT_MAX;
        stream.next_out = (Bytef *)ph_room(host, PH_OUTPUT_ROOM);
        stream.avail_out = PH_OUTPUT_ROOM;
        result = deflate(&stream, stream.avail_in == left ? Z_FINISH : Z_NO_FLUSH);
        ph_commit(host, (char *)stream.next_out);
    }
    deflateEnd(&stream);
    return result == Z_STREAM_END ? PH_CONTINUE : ph_fail(host, "cannot compress the profile: %s", zError(result));
}
