#include "live/recorder/kept_file.h"

#include <errno.h>
#include <unistd.h>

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
    const int descriptor = fileno(file->output->stream);
    if (file->failure || write_all(descriptor, pieces.data, pieces.size))
        return;
    file->failure = errno;
    /* It will not be put in place, and must not keep a disk full for the rest of a long run. */
    if (file->output->replacement.target)
        (void)!ftruncate(descriptor, 0);
}

int kept_file_commit(struct kept_file *file)
{
    struct replacement *replacement = &file->output->replacement;
    if (!file->failure && replacement->target && !replacement_commit(replacement, fileno(file->output->stream)))
        file->failure = errno;
    return file->failure;
}
