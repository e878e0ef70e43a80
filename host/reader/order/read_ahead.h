/* Running scanners ahead on threads of their own, which so take the page faults and do the unpacking. */
#ifndef PERFHOST_ORDER_READ_AHEAD_H
#define PERFHOST_ORDER_READ_AHEAD_H

#include "input/source.h"
#include "order/scanner.h"

struct read_ahead;

/* With no `threads`, or when none can be had, each batch is read when it is asked for. One thread stays a few batches
 * ahead. Several scan the files of a directory side by side, without a pause, so they suit a reader that keeps all. */
struct read_ahead *read_ahead_start(struct source *source, const struct recording *recording, struct block_pool *pool,
                                    size_t threads);
/* It releases the segments of batches that were never asked for, and gives up the pages of those that are done with. */
void read_ahead_stop(struct read_ahead *ahead);

/* The batches of all files in turn, as if they were one file. A batch is valid until the next call, and its segments
 * are the caller's to release. Do not ask again after the last. */
struct batch *read_ahead_next(struct read_ahead *ahead);
/* Whether that would return at once. */
bool read_ahead_is_ready(struct read_ahead *ahead);

#endif
