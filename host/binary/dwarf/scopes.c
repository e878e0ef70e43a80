#include "binary/dwarf/scopes.h"

#include <dwarf.h>

/* It bounds the recursion. Real entries nest less than a hundred deep. */
enum { MAX_NESTING = 1024 };

#define EACH_CHILD(child, parent) \
    for (int ended_ = dwarf_child(parent, &(child)); !ended_; ended_ = dwarf_siblingof(&(child), &(child)))

bool add_code_ranges(struct range_table *table, Dwarf_Die *entry, uint64_t value)
{
    if (!dwarf_hasattr(entry, DW_AT_low_pc) && !dwarf_hasattr(entry, DW_AT_ranges))
        return false;
    const size_t before = table->ranges.count;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
        if (!is_dropped_code(start))
            range_table_add(table, start, end, value);
    return table->ranges.count > before;
}

static void read_functions(struct unit_scopes *unit, Dwarf_Die *parent, bool everywhere, unsigned nesting)
{
    Dwarf_Die child;
    EACH_CHILD(child, parent)
    {
        const int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram && add_code_ranges(&unit->ranges, &child, unit->functions.count))
            *ARRAY_PUSH(&unit->functions) = (struct function_entry){child, NULL};
        if (nesting < MAX_NESTING && (everywhere || tag == DW_TAG_namespace || tag == DW_TAG_module))
            read_functions(unit, &child, everywhere, nesting + 1);
    }
}

/* A scope follows those that hold it, so the highest index at an address is the innermost. */
static void read_inlined_calls(struct function_scopes *tree, Dwarf_Die *parent, size_t holder, unsigned nesting)
{
    Dwarf_Die child;
    if (nesting == MAX_NESTING)
        return;
    EACH_CHILD(child, parent)
    {
        const int tag = dwarf_tag(&child);
        const size_t index = tree->scopes.count;
        if (tag == DW_TAG_inlined_subroutine) {
            *ARRAY_PUSH(&tree->scopes) = (struct scope){.entry = child, .parent_distance = index - holder};
            add_code_ranges(&tree->ranges, &child, index);
            read_inlined_calls(tree, &child, index, nesting + 1);
        } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block) {
            read_inlined_calls(tree, &child, holder, nesting + 1);
        }
    }
}

struct scope *scopes_find(struct unit_scopes *unit, uint64_t address)
{
    /* Nearly every function stands in a namespace. Types and other functions are searched only for one that does not.
     */
    uint64_t index;
    while (!range_table_find(&unit->ranges, address, &index)) {
        if (unit->progress == UNIT_ALL_READ)
            return NULL;
        unit->progress++;
        read_functions(unit, &unit->root, unit->progress == UNIT_ALL_READ, 0);
    }
    struct function_entry *function = &unit->functions.items[index];
    if (!function->tree) {
        function->tree = NEW(struct function_scopes);
        *ARRAY_PUSH(&function->tree->scopes) = (struct scope){.entry = function->entry};
        read_inlined_calls(function->tree, &function->entry, 0, 0);
    }
    return &function->tree->scopes.items[range_table_find(&function->tree->ranges, address, &index) ? index : 0];
}

void scopes_free(struct unit_scopes *unit)
{
    for (size_t at = 0; at < unit->functions.count; at++) {
        struct function_scopes *tree = unit->functions.items[at].tree;
        if (tree) {
            free(tree->scopes.items);
            range_table_free(&tree->ranges);
            free(tree);
        }
    }
    free(unit->functions.items);
    range_table_free(&unit->ranges);
}

const char *scope_name(struct scope *scope)
{
    static const unsigned kinds[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    Dwarf_Attribute attribute;
    for (size_t at = 0; !scope->name && at < LENGTH_OF(kinds); at++) {
        scope->name = dwarf_formstring(dwarf_attr_integrate(&scope->entry, kinds[at], &attribute));
        scope->has_linkage_name = kinds[at] != DW_AT_name;
    }
    if (!scope->name)
        scope->name = "";
    return scope->name;
}
