/* The functions of one compilation unit, and the tree of calls inlined into each. A unit is read when an address in it
 * is first asked for, and a function's tree when an address in that is. */
#ifndef PERFHOST_BINARY_DWARF_SCOPES_H
#define PERFHOST_BINARY_DWARF_SCOPES_H

#include <elfutils/libdw.h>

#include "util/range_table.h"

/* A function, or a call inlined into one. */
struct scope {
    Dwarf_Die entry;
    /* NULL until it is asked for. */
    const char *name;
    bool has_linkage_name;
    /* How many places before this one the scope that it was inlined into stands; 0 for the function itself. */
    size_t parent_distance;
};

struct function_scopes {
    ARRAY(struct scope) scopes;
    struct range_table ranges;
};

struct function_entry {
    Dwarf_Die entry;
    struct function_scopes *tree;
};

/* Set `root`, and leave the rest zero. */
struct unit_scopes {
    Dwarf_Die root;
    ARRAY(struct function_entry) functions;
    struct range_table ranges;
    enum { UNIT_UNREAD, UNIT_NAMESPACES_READ, UNIT_ALL_READ } progress;
};

/* The innermost scope at an address, or NULL. It lasts as long as the unit. */
struct scope *scopes_find(struct unit_scopes *unit, uint64_t address);
void scopes_free(struct unit_scopes *unit);

static inline struct scope *scope_parent(struct scope *scope)
{
    return scope->parent_distance ? scope - scope->parent_distance : NULL;
}

/* Its linkage name, or else its plain name, or else "". It sets `has_linkage_name`. */
const char *scope_name(struct scope *scope);

/* Whether a range that starts here is of code that the linker dropped. */
static inline bool is_dropped_code(uint64_t start)
{
    return start <= 1;
}

/* Adds the code of an entry to a table. False when it has none. */
bool add_code_ranges(struct range_table *table, Dwarf_Die *entry, uint64_t value);

#endif
