/* The times of a recording's first and last sample, when its header does not state them. */
#ifndef PERFHOST_FILTER_SAMPLE_TIMES_H
#define PERFHOST_FILTER_SAMPLE_TIMES_H

#include "util/error.h"
#include "util/memory.h"

/* Reads the whole file or directory. Both are 0 when no sample has a time. */
MUST_USE struct error *find_sample_times(const char *path, uint64_t *first, uint64_t *last);

#endif
