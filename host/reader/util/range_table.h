/* From an address to a value, over ranges that may overlap. Zero is the empty table. */
#ifndef PERFHOST_UTIL_RANGE_TABLE_H
#define PERFHOST_UTIL_RANGE_TABLE_H

#include "util/memory.h"

struct valued_range {
    uint64_t start;
    uint64_t end;
    /* The highest `end` of this range and those sorted before it. */
    uint64_t reach;
    uint64_t value;
};

struct range_table {
    ARRAY(struct valued_range) ranges;
    bool sorted;
};

void range_table_add(struct range_table *table, uint64_t start, uint64_t end, uint64_t value);
/* Of the ranges that hold the address, the one with the highest value wins. False when none does. */
bool range_table_find(struct range_table *table, uint64_t address, uint64_t *value);
void range_table_free(struct range_table *table);

#endif
