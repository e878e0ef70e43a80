#include "live/recorder/record_cutter.h"

#include <errno.h>
#include <unistd.h>

#include "input/format.h"

enum { PIPE_HEADER_SIZE = 16 };

bool cutter_read(struct record_cutter *cutter, int descriptor, size_t most)
{
    ARRAY_RESERVE(&cutter->held, cutter->held.count - cutter->cut + most);
    cutter->held.count -= cutter->cut;
    memmove(cutter->held.items, cutter->held.items + cutter->cut, cutter->held.count);
    cutter->cut = 0;
    const ssize_t size = TEMP_FAILURE_RETRY(read(descriptor, cutter->held.items + cutter->held.count, most));
    cutter->held.count += (size_t)MAX(size, 0);
    return size > 0;
}

/* The size of what starts at `rest`, or 0 while that is not whole. */
static size_t measure_piece(struct record_cutter *cutter, struct bytes rest, uint32_t *type)
{
    if (cutter->payload_left) {
        const size_t size = MIN(cutter->payload_left, rest.size);
        cutter->payload_left -= size;
        return size;
    }
    if (!cutter->has_header) {
        cutter->has_header = rest.size >= PIPE_HEADER_SIZE;
        return cutter->has_header ? PIPE_HEADER_SIZE : 0;
    }
    record_header header;
    if (rest.size < sizeof header)
        return 0;
    memcpy(&header, rest.data, sizeof header);
    if (rest.size < header.size)
        return 0;
    const size_t size = MAX(header.size, sizeof header);
    struct cursor body = cursor_over(rest.data + sizeof header, size - sizeof header, false);
    /* After a size that cannot be, the rest is passed on as it comes. */
    cutter->payload_left = header.size < sizeof header          ? UINT64_MAX
                           : header.type == RECORD_AUXTRACE     ? cursor_u64(&body)
                           : header.type == RECORD_TRACING_DATA ? cursor_u32(&body)
                                                                : 0;
    *type = header.type;
    return size;
}

bool cutter_next(struct record_cutter *cutter, struct output_piece *piece)
{
    *piece = (struct output_piece){cutter->held.items + cutter->cut};
    piece->size = measure_piece(cutter, cutter_rest(cutter), &piece->type);
    cutter->cut += piece->size;
    return piece->size;
}

struct bytes cutter_rest(const struct record_cutter *cutter)
{
    return (struct bytes){cutter->held.items + cutter->cut, cutter->held.count - cutter->cut};
}
