/* The reader: it takes each record through the machine and the filters, and hands out what comes of it.
 *
 * Whoever has one calls these in their order, and ph_recording_next between reader_start and reader_end. */
#ifndef PERFHOST_DELIVERY_READER_H
#define PERFHOST_DELIVERY_READER_H

#include <perfhost/abi/reader.h>

#include "delivery/losses.h"
#include "filter/filter.h"
#include "order/order.h"

/* What the records have shown so far. */
struct reader_counts {
    uint64_t samples;
    uint64_t filtered_samples;
    uint64_t unknown_records;
    struct losses losses;
    /* How often a thread's samples could wait no longer for their deferred call chain. */
    uint64_t abandoned_chains;
    /* Records that were skipped for being shorter than their fields, or of no known event; and where the first lies. */
    uint64_t bad_records;
    uint64_t first_bad_offset;
};

struct ph_recording_reader {
    struct session *session;
    /* NULL until the recording is open. */
    struct order *order;
    /* PH_READ_RAW, PH_READ_AUX and PH_READ_DROPPED. They may change between records. */
    uint32_t wanted;
    struct reader_counts counts;
    bool read_to_end;
    /* In a live run, all that happened before this time of CLOCK_MONOTONIC has been handed out. 0 until it is known. */
    uint64_t settled_time;
    /* Whoever has the reader takes its gaps in parts, with reader_restart_gaps. */
    bool has_gaps_in_parts;
    /* It ends the reading. Whoever takes it leaves NULL. */
    struct error *error;
    /* NULL unless ph_recording_open made it. */
    struct guest *guest;
};

/* The session exists at once, with a blank recording. */
ph_recording_reader *reader_new(const struct read_settings *settings, struct binary_cache *binary_cache,
                                const char *path);
/* Reads as far as it takes to know the events. */
MUST_USE struct error *reader_open(ph_recording_reader *reader, struct order_options options);
/* Whether the recording has a processor trace that is to be decoded. */
bool reader_will_decode(const ph_recording_reader *reader);
/* Sets up the decoder, with a value of --itrace or NULL, and the session's filter if it has been given one. */
MUST_USE struct error *reader_start(ph_recording_reader *reader, const char *itrace_options);
/* Between these two the record that was handed out last is as if still to come, so that what was gathered before it can
 * be concluded. The listeners of the queue of stacks are dismissed. */
void reader_suspend(ph_recording_reader *reader);
void reader_resume(ph_recording_reader *reader);
/* Reads no further, and completes `error`. The end of the records does this by itself. */
void reader_end(ph_recording_reader *reader);
void reader_free(ph_recording_reader *reader);

/* Ends the reading at the next call, unless `error` is NULL. The first error is kept. Returns whether it was NULL. */
bool reader_check(ph_recording_reader *reader, struct error *error);

#endif
