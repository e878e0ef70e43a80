/* The functions of one compilation unit, and the tree of calls inlined into each. A unit is read when an address in it
 * is first asked for, and a function's tree when an address in that is. Entries are kept as offsets, so that any libdw
 * handle can go on where another left off. */
#ifndef PERFHOST_BINARY_DWARF_SCOPES_H
#define PERFHOST_BINARY_DWARF_SCOPES_H

#include "binary/dwarf/debug_data.h"
#include "binary/dwarf/entries.h"
#include "util/arena.h"
#include "util/range_table.h"

/* A function, or a call inlined into one. */
struct scope {
    Dwarf_Off offset;
    /* How many places before this one the scope that it was inlined into stands; 0 for the function itself. */
    uint32_t parent_distance;
    /* Its linkage name, or else its plain name, or else "". NULL until it is needed; "" for the function itself. */
    const char *name;
    /* NULL until it is needed. */
    const struct scope_place *place;
};

/* Where a scope stands in the source. */
struct scope_place {
    uint32_t declaration_line;
    /* UINT32_MAX if it is not told. */
    uint32_t call_file;
    uint32_t call_line;
    uint32_t call_column;
    uint32_t call_discriminator;
};

struct function_scopes {
    ARRAY(struct scope) scopes;
    struct range_table ranges;
    bool is_damaged;
};

struct function_entry {
    Dwarf_Off offset;
    struct function_scopes *tree;
};

struct function_list {
    bool was_read;
    bool is_damaged;
    ARRAY(struct function_entry) functions;
    struct range_table ranges;
};

/* Set the first two, and leave the rest zero. */
struct unit_scopes {
    const struct debug_data *data;
    /* A range that starts below it is of code that the linker removed. */
    uint64_t code_start;
    /* Nearly every function stands in a namespace. Types and other functions are searched only for one that does not.
     */
    struct function_list in_namespaces;
    struct function_list everywhere;
    struct abbreviations abbreviations;
    struct arena arena;
};

/* How to get the unit's entry, which is asked for only when something has yet to be read. It gives NULL on failure. */
struct unit_access {
    Dwarf_Die *(*root)(void *context);
    void *context;
};

/* The innermost scope at an address, or NULL. It and those that hold it have their names, and with `with_places` their
 * places. They last as long as the unit. `*is_damaged` is set if the answer may lack something. */
const struct scope *scopes_find(struct unit_scopes *unit, struct unit_access access, uint64_t address, bool with_places,
                                bool *is_damaged);
/* Does most of the work for that, and reads no other unit. */
void scopes_prepare(struct unit_scopes *unit, struct unit_access access, uint64_t address);
void scopes_free(struct unit_scopes *unit);

static inline const struct scope *scope_parent(const struct scope *scope)
{
    return scope->parent_distance ? scope - scope->parent_distance : NULL;
}

/* Adds the code of an entry to a table. False when its ranges are damaged. */
bool add_code_ranges(struct range_table *table, Dwarf_Die *entry, uint64_t code_start, uint64_t value);

#endif
