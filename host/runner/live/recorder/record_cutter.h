/* Cuts perf's output, which comes in chunks of any size, into whole records. */
#ifndef PERFHOST_LIVE_RECORDER_RECORD_CUTTER_H
#define PERFHOST_LIVE_RECORDER_RECORD_CUTTER_H

#include "util/cursor.h"
#include "util/memory.h"

/* Zero is the start of the output. */
struct record_cutter {
    /* The pieces that were cut since the last read, and then the start of one that is not whole yet. */
    ARRAY(uint8_t) held;
    size_t cut;
    /* How much of the bytes to come belongs to the last record, and is no record itself. */
    uint64_t payload_left;
    bool has_header;
};

struct output_piece {
    uint8_t *data;
    size_t size;
    /* The type of a record; 0 for the pipe's header, and for a part of a payload. */
    uint32_t type;
};

/* Drops the pieces so far, and reads up to `most` more bytes. False at the end of the output. */
bool cutter_read(struct record_cutter *cutter, int descriptor, size_t most);
/* False when the next piece is not whole yet. */
bool cutter_next(struct record_cutter *cutter, struct output_piece *piece);
/* What has not been cut yet. It lies right after the pieces since the last read. */
struct bytes cutter_rest(const struct record_cutter *cutter);

#endif
