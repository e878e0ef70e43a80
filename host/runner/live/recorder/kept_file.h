/* The copy of perf's output that --keep asks for. It gets only whole records, so it is sound however perf ends. */
#ifndef PERFHOST_LIVE_RECORDER_KEPT_FILE_H
#define PERFHOST_LIVE_RECORDER_KEPT_FILE_H

#include <time.h>

#include "output/output.h"

/* Set `output`, which is borrowed, and `start`. The rest starts as zero. */
struct kept_file {
    struct output *output;
    /* When the recording began. */
    struct timespec start;
    /* The bytes that were taken last, and then the start of a record whose rest has not come yet. */
    ARRAY(uint8_t) held;
    size_t taken;
    /* How much of the bytes to come belongs to the last record, and is no record itself. */
    uint64_t payload_left;
    bool has_header;
    /* Whether there is more than perf's description of the events. */
    bool has_kernel_records;
    /* The errno of the first write that failed, or 0. */
    int failure;
};

/* Room for `size` more bytes, which kept_file_add then takes. */
uint8_t *kept_file_room(struct kept_file *file, size_t size);
/* Returns the records that are whole now, as the file has them. They last until the next call for room. */
struct bytes kept_file_add(struct kept_file *file, size_t size);
/* What is left of a record that was never finished. */
struct bytes kept_file_rest(const struct kept_file *file);
/* Puts the file in place. Returns an errno, or 0. */
int kept_file_commit(struct kept_file *file);

#endif
