/* From an address to the range that covers it, where ranges keep coming and may overlap. Adding and finding take
 * logarithmic time, in whatever order they come. Zero is the empty log, in which a later range hides an earlier one. */
#ifndef PERFHOST_SYMBOLS_JIT_RANGE_LOG_H
#define PERFHOST_SYMBOLS_JIT_RANGE_LOG_H

#include "util/memory.h"

struct logged_range {
    uint64_t start;
    uint64_t end;
    uint32_t id;
};

/* Sorted ranges that do not overlap. */
struct range_layer {
    ARRAY(struct logged_range) ranges;
    /* How many were added to it, hidden ones included. */
    size_t added;
};

struct range_log {
    bool earliest_wins;
    /* The oldest first. Each is more than twice as large as the next. */
    ARRAY(struct range_layer) layers;
};

/* A range that is empty, or goes past the end of memory, is ignored. */
void range_log_add(struct range_log *log, uint64_t start, uint64_t size, uint32_t id);
/* NO_ID when no range covers the address. */
uint32_t range_log_find(const struct range_log *log, uint64_t address);
/* Joins the layers into one, which has only what is visible. NULL for the empty log. */
struct range_layer *range_log_flatten(struct range_log *log);
void range_log_free(struct range_log *log);

#endif
