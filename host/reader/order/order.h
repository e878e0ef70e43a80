/* A recording's records, in the order in which they are delivered. */
#ifndef PERFHOST_ORDER_ORDER_H
#define PERFHOST_ORDER_ORDER_H

#include "input/recording.h"
#include "order/scanner.h"

struct order_options {
    /* An open pipe to read in place of the recording's path, or -1. */
    int descriptor;
    bool file_order;
    /* Whether it may read ahead on threads of its own, and on how many CPUs; 0 means all that are usable. */
    bool threaded;
    unsigned cpus;
};

struct order;

/* Fills in a blank recording from its path. A pipe is read until its events and features are known.
 * Close it before the recording is freed. */
MUST_USE struct error *order_open(struct recording *recording, struct order_options options, struct order **order);
/* Reads no further, and leaves the descriptor alone from now on. */
void order_stop(struct order *order);
void order_close(struct order *order);

/* The next records, valid until the next call. False at the end. */
bool order_next(struct order *order, struct span *span);
/* That of the span which order_next gave last. They count from 1. */
uint64_t order_span_number(const struct order *order);
/* Shows a later span, which stays valid until it has had its turn. `number` is at most one past the latest that was
 * shown or given, and `current` is what order_next gave last. False if that would mean waiting, keeping more than
 * `most_bytes` ahead, or taking in one of perf's own records early. */
bool order_look_ahead(struct order *order, const struct span *current, uint64_t number, size_t most_bytes,
                      struct span *span);
/* `hook`, unless it is NULL, is called before each record that may change the recording's description. */
void order_before_metadata(struct order *order, void (*hook)(void *context), void *context);
/* After the end: why it came too early, or NULL. */
MUST_USE struct error *order_take_error(struct order *order);
/* At any time: an error if a file has been cut or overwritten, which explains any other. It is ERROR_DAMAGED if the
 * records so far are good all the same. */
MUST_USE struct error *order_check_files(struct order *order);

/* How to parse the records. */
const struct layouts *order_layouts(const struct order *order);
/* The AUXTRACE_INFO record, if one came before the first sample. */
const record_header *order_trace_info(const struct order *order);
/* How many records came after later ones had been delivered. */
uint64_t order_late_records(const struct order *order);
/* The bytes delivered so far, and how many there are in all, or 0 when that is unknown. */
void order_progress(const struct order *order, uint64_t *done, uint64_t *total);

#endif
