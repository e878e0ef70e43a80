/* The copy of perf's output that --keep asks for. It gets only whole records, so it is sound however perf ends. */
#ifndef PERFHOST_LIVE_RECORDER_KEPT_FILE_H
#define PERFHOST_LIVE_RECORDER_KEPT_FILE_H

#include <time.h>

#include "live/recorder/record_cutter.h"
#include "output/output.h"

/* Set `output`, which is borrowed, and `start`. The rest starts as zero. */
struct kept_file {
    struct output *output;
    /* When the recording began. */
    struct timespec start;
    /* Whether there is more than perf's description of the events. */
    bool has_kernel_records;
    /* The errno of the first write that failed, or 0. */
    int failure;
};

/* Each record passes here before it is written, and may be changed in place. */
void kept_file_prepare(struct kept_file *file, struct output_piece record);
void kept_file_write(struct kept_file *file, struct bytes pieces);
/* Puts the file in place. Returns an errno, or 0. */
int kept_file_commit(struct kept_file *file);

#endif
