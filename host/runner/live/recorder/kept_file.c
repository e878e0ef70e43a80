#include "live/recorder/kept_file.h"

#include <errno.h>

#include "input/format.h"
#include "live/recorder/missing_build_ids.h"
#include "util/os/files.h"

void kept_file_prepare(struct kept_file *file, struct output_piece record)
{
    add_missing_build_id(record.data, record.size, file->start);
    file->has_kernel_records |= record.type < RECORD_ATTR || record.type == RECORD_FINISHED_ROUND;
}

void kept_file_write(struct kept_file *file, struct bytes pieces)
{
    if (!file->failure && !write_all(fileno(file->output->stream), pieces.data, pieces.size))
        file->failure = errno;
}

int kept_file_commit(struct kept_file *file)
{
    struct replacement *replacement = &file->output->replacement;
    if (!file->failure && replacement->target && !replacement_commit(replacement, fileno(file->output->stream)))
        file->failure = errno;
    return file->failure;
}
