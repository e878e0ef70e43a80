/* Running the scanner ahead on a thread of its own, which so takes the page faults and does the unpacking. */
#ifndef PERFHOST_ORDER_READ_AHEAD_H
#define PERFHOST_ORDER_READ_AHEAD_H

#include "order/scanner.h"

struct read_ahead;

/* Without `threaded`, or when no thread can be had, each batch is read when it is asked for. */
struct read_ahead *read_ahead_start(struct scanner *scanner, struct source *source, bool threaded);
/* It releases the segments of batches that were never asked for. */
void read_ahead_stop(struct read_ahead *ahead);

/* Valid until the next call; its segments are the caller's to release. Do not ask again after the last. */
struct batch *read_ahead_next(struct read_ahead *ahead);
/* Whether that would return at once. */
bool read_ahead_is_ready(struct read_ahead *ahead);

#endif
