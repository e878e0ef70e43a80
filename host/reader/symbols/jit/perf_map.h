/* The lines "START SIZE NAME" of a perf-PID.map file. Zero is the empty map. */
#ifndef PERFHOST_SYMBOLS_JIT_PERF_MAP_H
#define PERFHOST_SYMBOLS_JIT_PERF_MAP_H

#include "binary/symbol_match.h"
#include "symbols/jit/range_log.h"
#include "util/arena.h"
#include "util/cursor.h"

struct perf_map_line {
    uint64_t start;
    uint64_t size;
    const char *name;
};

struct perf_map {
    ARRAY(struct perf_map_line) lines;
    struct range_log line_by_address;
    struct arena names;
};

/* Lines that make no sense are passed over. */
void perf_map_add(struct perf_map *map, struct bytes text);
/* Of lines that overlap, the latest wins. */
bool perf_map_find(const struct perf_map *map, uint64_t address, struct symbol_match *match);
/* Frees the lines that later ones hide. Earlier matches are no longer valid. */
void perf_map_drop_hidden(struct perf_map *map);
void perf_map_free(struct perf_map *map);

#endif
