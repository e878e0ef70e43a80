/* Compressed records. The first byte chooses their kind and size, and whether the rest is packed already. */
#include <zstd.h>

#include "fuzz.h"
#include "whole_run.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2)
        return 0;
    const bool padded = data[0] & 1;
    const size_t piece_size = 1 + data[0] / 4;
    AUTO_FREE uint8_t *packed = must_allocate(ZSTD_compressBound(size), 1);
    struct cursor in = cursor_over(data + 1, size - 1, false);
    if (data[0] & 2)
        in = cursor_over(packed, ZSTD_compress(packed, ZSTD_compressBound(size), in.at, in.left, 1), false);

    struct output *records = output_to_memory();
    while (in.left) {
        const uint64_t count = MIN(piece_size, in.left);
        const size_t size_field = padded ? sizeof count : 0;
        const record_header header = {padded ? RECORD_COMPRESSED2 : RECORD_COMPRESSED, 0,
                                      (uint16_t)(sizeof header + size_field + count)};
        output_write(records, &header, sizeof header);
        output_write(records, &count, size_field);
        output_write(records, cursor_bytes(&in, count), count);
    }
    run_over(pipe_head(), output_bytes(records));
    output_free(records);
    return 0;
}
