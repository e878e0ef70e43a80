/* Putting records in time order by merging runs, a round at a time, into the very order that perf gives.
 *
 * perf ends a round when it has emptied every CPU's buffer. A record read later can be older than those of that round,
 * but not older than the newest of the round before, so up to that time all can be delivered. */
#ifndef PERFHOST_ORDER_MERGE_H
#define PERFHOST_ORDER_MERGE_H

#include "order/scanner.h"

/* What is left of a run. Of two records with the same time, the one that was read first comes first. */
struct run {
    uint64_t time;
    uint64_t sequence;
    struct segment *segment;
};

/* Zero, with `layouts` set, is the empty merger. */
struct merger {
    const struct layouts *layouts;
    /* A heap, earliest first. */
    ARRAY(struct run) runs;
    uint64_t run_count;
    /* The newest time that waits, and what that was when the last round ended. */
    uint64_t newest;
    uint64_t newest_at_last_round;
    /* Records up to this time are being delivered; 0 when none are. */
    uint64_t limit;
    uint64_t last_delivered;
    uint64_t late_records;
    /* The run that the last span came from, if that was its end. */
    struct segment *spent;
    ARRAY(struct segment *) spares;
};

/* It takes the segment over. */
void merger_add(struct merger *merger, const struct segment *run);
void merger_end_round(struct merger *merger);
/* There will be no more runs. */
void merger_end(struct merger *merger);

/* The next records that are due, valid until the next call; false when none are. */
bool merger_next(struct merger *merger, struct span *span);

void merger_free(struct merger *merger);

#endif
