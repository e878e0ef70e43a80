#include "live/recorder/kept_file.h"

#include <errno.h>

#include "input/format.h"
#include "live/recorder/missing_build_ids.h"
#include "util/os/files.h"

enum { PIPE_HEADER_SIZE = 16 };

/* The size of what starts at `rest`, or 0 while that is not whole. */
static size_t take_piece(struct kept_file *file, struct bytes rest)
{
    if (file->payload_left) {
        const size_t size = MIN(file->payload_left, rest.size);
        file->payload_left -= size;
        return size;
    }
    if (!file->has_header) {
        file->has_header = rest.size >= PIPE_HEADER_SIZE;
        return file->has_header ? PIPE_HEADER_SIZE : 0;
    }
    record_header header;
    if (rest.size < sizeof header)
        return 0;
    memcpy(&header, rest.data, sizeof header);
    if (rest.size < header.size)
        return 0;
    const size_t size = MAX(header.size, sizeof header);
    struct cursor body = cursor_over(rest.data + sizeof header, size - sizeof header, false);
    /* After a size that cannot be, the rest is copied as it comes. */
    file->payload_left = header.size < sizeof header          ? UINT64_MAX
                         : header.type == RECORD_AUXTRACE     ? cursor_u64(&body)
                         : header.type == RECORD_TRACING_DATA ? cursor_u32(&body)
                                                              : 0;
    add_missing_build_id(file->held.items + (rest.data - file->held.items), size, file->start);
    file->has_kernel_records |= header.type < RECORD_ATTR || header.type == RECORD_FINISHED_ROUND;
    return size;
}

uint8_t *kept_file_room(struct kept_file *file, size_t size)
{
    ARRAY_RESERVE(&file->held, file->held.count - file->taken + size);
    file->held.count -= file->taken;
    memmove(file->held.items, file->held.items + file->taken, file->held.count);
    file->taken = 0;
    return file->held.items + file->held.count;
}

struct bytes kept_file_add(struct kept_file *file, size_t size)
{
    const size_t total = file->held.count + size;
    size_t whole = 0;
    for (size_t piece; (piece = take_piece(file, (struct bytes){file->held.items + whole, total - whole}));)
        whole += piece;
    if (!file->failure && !write_all(fileno(file->output->stream), file->held.items, whole))
        file->failure = errno;
    file->held.count = total;
    file->taken = whole;
    return (struct bytes){file->held.items, whole};
}

struct bytes kept_file_rest(const struct kept_file *file)
{
    return (struct bytes){file->held.items + file->taken, file->held.count - file->taken};
}

int kept_file_commit(struct kept_file *file)
{
    struct replacement *replacement = &file->output->replacement;
    if (!file->failure && replacement->target && !replacement_commit(replacement, fileno(file->output->stream)))
        file->failure = errno;
    return file->failure;
}
