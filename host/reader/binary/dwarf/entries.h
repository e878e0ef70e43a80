/* Walks the entries of a unit, to find the few that have code. libdw then reads those.
 *
 * libdw's own walk takes a lock and decodes the abbreviation anew at each step. That is ten times slower. */
#ifndef PERFHOST_BINARY_DWARF_ENTRIES_H
#define PERFHOST_BINARY_DWARF_ENTRIES_H

#include <elfutils/libdw.h>

#include "util/cursor.h"

/* What the walks of one unit have learned of its abbreviations. Zero is nothing. It holds no pointer into libdw. */
struct abbreviations {
    ARRAY(struct abbreviation) by_code;
    ARRAY(struct attribute_run) runs;
    /* Where the first one that has not been listed starts. */
    Dwarf_Off unlisted;
};

void abbreviations_free(struct abbreviations *abbreviations);

struct entry_walk {
    /* The current entry. The children of the one that the walk began with have the depth 1. */
    int tag;
    bool has_code;
    size_t depth;
    /* Whether the walk ended early. */
    bool is_damaged;

    /* The rest is for entries.c. */
    const uint8_t *entry;
    const uint8_t *sibling;
    bool has_children;
    struct cursor in;
    Dwarf_Die root;
    const uint8_t *unit_start;
    Dwarf_Half version;
    uint8_t address_size;
    uint8_t offset_size;
    struct abbreviations *abbreviations;
};

/* A walk over all that is below `parent`. */
struct entry_walk entry_walk_below(struct abbreviations *abbreviations, Dwarf_Die *parent);
/* Goes to the next entry, and passes over the current one's children unless `descend`. False at the end. */
bool entry_walk_next(struct entry_walk *walk, bool descend);
/* Gives libdw's handle of the current entry. */
bool entry_walk_get(struct entry_walk *walk, Dwarf_Die *entry);

#endif
