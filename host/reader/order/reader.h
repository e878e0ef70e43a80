/* A recording's records, in the order in which they are delivered. */
#ifndef PERFHOST_ORDER_READER_H
#define PERFHOST_ORDER_READER_H

#include "input/recording.h"
#include "order/scanner.h"

struct reader_options {
    /* An open pipe to read in place of the recording's path, or -1. */
    int descriptor;
    bool file_order;
    /* Whether it may read ahead on a thread of its own. */
    bool threaded;
};

struct reader;

/* Fills in a blank recording from its path. A pipe is read until its events and features are known.
 * Close the reader before the recording is freed. */
MUST_USE struct error *reader_open(struct recording *recording, struct reader_options options, struct reader **reader);
/* Reads no further, and leaves the descriptor alone from now on. */
void reader_stop(struct reader *reader);
void reader_close(struct reader *reader);

/* The next records, valid until the next call. False at the end. */
bool reader_next(struct reader *reader, struct span *span);
/* After the end: why it came too early, or NULL. */
MUST_USE struct error *reader_take_error(struct reader *reader);

/* How to parse the records. */
const struct layouts *reader_layouts(const struct reader *reader);
/* The AUXTRACE_INFO record, if one came before the first sample. */
const record_header *reader_trace_info(const struct reader *reader);
/* How many records came after later ones had been delivered. */
uint64_t reader_late_records(const struct reader *reader);
/* The bytes delivered so far, and how many there are in all, or 0 when that is unknown. */
void reader_progress(const struct reader *reader, uint64_t *done, uint64_t *total);

#endif
