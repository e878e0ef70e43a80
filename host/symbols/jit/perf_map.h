/* The lines "START SIZE NAME" of a perf-PID.map file. Zero is the empty map. */
#ifndef PERFHOST_SYMBOLS_JIT_PERF_MAP_H
#define PERFHOST_SYMBOLS_JIT_PERF_MAP_H

#include "binary/table.h"

struct perf_map {
    /* One for each time that the file had grown. */
    ARRAY(struct table *) tables;
    /* The length of the whole lines that have been read. */
    size_t read;
    struct arena names;
};

/* `text` is the whole file; what has been read before is passed over, as are lines that make no sense. */
void perf_map_read(struct perf_map *map, struct bytes text);
bool perf_map_find(struct perf_map *map, uint64_t address, enum lookup lookup, struct symbol_match *match);
void perf_map_free(struct perf_map *map);

#endif
