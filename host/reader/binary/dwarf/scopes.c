#include "binary/dwarf/scopes.h"

#include <dwarf.h>

/* Real entries nest less than a hundred deep. */
enum { MAX_NESTING = 1024 };
/* It ends a loop of references. Real chains have at most three. */
enum { MAX_REFERENCES = 16 };
/* DW_AT_GNU_discriminator, which older headers lack. */
enum { CALL_DISCRIMINATOR = 0x2136 };

bool add_code_ranges(struct range_table *table, Dwarf_Die *entry, uint64_t code_start, uint64_t value)
{
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    ptrdiff_t at = 0;
    while ((at = dwarf_ranges(entry, at, &base, &start, &end)) > 0) {
        if (start >= code_start)
            range_table_add(table, start, end, value);
    }
    return at == 0;
}

/* Without `everywhere`, it looks only in namespaces. False if the entries are damaged. */
static bool list_functions(struct unit_scopes *unit, Dwarf_Die *root, struct function_list *list, bool everywhere)
{
    bool is_whole = true;
    struct entry_walk walk = entry_walk_below(&unit->abbreviations, root);
    while (entry_walk_next(&walk, everywhere || walk.tag == DW_TAG_namespace || walk.tag == DW_TAG_module)) {
        if (walk.tag != DW_TAG_subprogram || !walk.has_code)
            continue;
        Dwarf_Die entry;
        const size_t before = list->ranges.ranges.count;
        is_whole &= entry_walk_get(&walk, &entry) &&
                    add_code_ranges(&list->ranges, &entry, unit->code_start, list->functions.count);
        if (list->ranges.ranges.count > before)
            *ARRAY_PUSH(&list->functions) = (struct function_entry){dwarf_dieoffset(&entry), NULL};
    }
    return is_whole && !walk.is_damaged;
}

static bool may_hold_inlined_calls(int tag)
{
    return tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
           tag == DW_TAG_catch_block;
}

/* A scope follows those that hold it, so the highest index at an address is the innermost. */
static bool list_inlined_calls(struct unit_scopes *unit, Dwarf_Die *function, struct function_scopes *tree)
{
    /* By depth: the scope that holds the children of the latest entry there. */
    uint32_t holders[MAX_NESTING];
    holders[0] = 0;
    bool is_whole = true;
    struct entry_walk walk = entry_walk_below(&unit->abbreviations, function);
    while (entry_walk_next(&walk, may_hold_inlined_calls(walk.tag))) {
        if (walk.depth == MAX_NESTING)
            return false;
        holders[walk.depth] = holders[walk.depth - 1];
        if (walk.tag != DW_TAG_inlined_subroutine)
            continue;
        Dwarf_Die entry;
        if (!entry_walk_get(&walk, &entry))
            return false;
        const uint32_t index = (uint32_t)tree->scopes.count;
        *ARRAY_PUSH(&tree->scopes) =
            (struct scope){.offset = dwarf_dieoffset(&entry), .parent_distance = index - holders[walk.depth]};
        is_whole &= add_code_ranges(&tree->ranges, &entry, unit->code_start, index);
        holders[walk.depth] = index;
    }
    return is_whole && !walk.is_damaged;
}

static bool entry_at(struct unit_access access, Dwarf_Off offset, Dwarf_Die *entry)
{
    const Dwarf_Die *root = access.root(access.context);
    return root && dwarf_offdie(dwarf_cu_getdwarf(root->cu), offset, entry);
}

static struct function_entry *function_in(struct unit_scopes *unit, struct function_list *list,
                                          struct unit_access access, uint64_t address)
{
    if (!list->was_read) {
        Dwarf_Die *root = access.root(access.context);
        list->is_damaged = !root || !list_functions(unit, root, list, list == &unit->everywhere);
        list->was_read = true;
    }
    uint64_t index;
    return range_table_find(&list->ranges, address, &index) ? &list->functions.items[index] : NULL;
}

static struct function_scopes *read_tree(struct unit_scopes *unit, struct unit_access access, Dwarf_Off offset)
{
    struct function_scopes *tree = NEW(struct function_scopes);
    *ARRAY_PUSH(&tree->scopes) = (struct scope){.offset = offset, .name = ""};
    Dwarf_Die entry;
    tree->is_damaged = !entry_at(access, offset, &entry) || !list_inlined_calls(unit, &entry, tree);
    return tree;
}

/* libdw seeks the target of DWARF 5's references to a supplementary file in the main file. Their value is a plain
 * number: the offset of the entry. */
static bool follow(Dwarf_Attribute *reference, Dwarf_Die *target)
{
    const unsigned form = dwarf_whatform(reference);
    if (form != DW_FORM_ref_sup4 && form != DW_FORM_ref_sup8)
        return dwarf_formref_die(reference, target);
    Dwarf_Attribute number = *reference;
    number.form = form == DW_FORM_ref_sup4 ? DW_FORM_data4 : DW_FORM_data8;
    Dwarf_Word offset;
    return dwarf_formudata(&number, &offset) == 0 &&
           dwarf_offdie(dwarf_getalt(dwarf_cu_getdwarf(reference->cu)), offset, target);
}

/* An attribute of an entry, or of the abstract entry or the declaration that it completes; or NULL. */
static Dwarf_Attribute *inherited_attribute(const struct debug_data *data, Dwarf_Die entry, unsigned kind,
                                            Dwarf_Attribute *attribute)
{
    for (unsigned steps = 0; steps < MAX_REFERENCES; steps++) {
        if (dwarf_attr(&entry, kind, attribute))
            return attribute;
        const Dwarf_CU *unit = entry.cu;
        if (!(dwarf_attr(&entry, DW_AT_abstract_origin, attribute) ||
              dwarf_attr(&entry, DW_AT_specification, attribute)) ||
            !follow(attribute, &entry) || (entry.cu != unit && !debug_data_load_unit(data, &entry)))
            break;
    }
    return NULL;
}

static const char *name_of(const struct debug_data *data, Dwarf_Die *entry)
{
    static const unsigned kinds[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    Dwarf_Attribute attribute;
    for (size_t at = 0; at < LENGTH_OF(kinds); at++) {
        if (inherited_attribute(data, *entry, kinds[at], &attribute))
            return debug_data_string(data, &attribute) ?: "";
    }
    return "";
}

static uint32_t number_in(Dwarf_Attribute *attribute, uint32_t otherwise)
{
    Dwarf_Word number;
    return dwarf_formudata(attribute, &number) == 0 ? (uint32_t)number : otherwise;
}

static const struct scope_place *place_of(struct unit_scopes *unit, Dwarf_Die *entry)
{
    struct scope_place *place = ARENA_NEW(&unit->arena, struct scope_place);
    Dwarf_Attribute found;
    place->declaration_line = number_in(inherited_attribute(unit->data, *entry, DW_AT_decl_line, &found), 0);
    place->call_file = number_in(dwarf_attr(entry, DW_AT_call_file, &found), UINT32_MAX);
    place->call_line = number_in(dwarf_attr(entry, DW_AT_call_line, &found), 0);
    place->call_column = number_in(dwarf_attr(entry, DW_AT_call_column, &found), 0);
    place->call_discriminator = number_in(dwarf_attr(entry, CALL_DISCRIMINATOR, &found), 0);
    return place;
}

/* False if an inlined call has no name, which no compiler leaves out. */
static bool describe(struct unit_scopes *unit, struct unit_access access, struct scope *scope, bool with_place)
{
    static const struct scope_place nowhere = {.call_file = UINT32_MAX};
    if (!scope->name || (with_place && !scope->place)) {
        Dwarf_Die entry;
        const bool found = entry_at(access, scope->offset, &entry);
        if (!scope->name)
            scope->name = found ? name_of(unit->data, &entry) : "";
        if (with_place)
            scope->place = found ? place_of(unit, &entry) : &nowhere;
    }
    return *scope->name || scope->parent_distance == 0;
}

static struct function_scopes *tree_at(struct unit_scopes *unit, struct unit_access access, uint64_t address)
{
    struct function_entry *function = function_in(unit, &unit->in_namespaces, access, address)
                                          ?: function_in(unit, &unit->everywhere, access, address);
    if (function && !function->tree)
        function->tree = read_tree(unit, access, function->offset);
    return function ? function->tree : NULL;
}

void scopes_prepare(struct unit_scopes *unit, struct unit_access access, uint64_t address)
{
    tree_at(unit, access, address);
}

const struct scope *scopes_find(struct unit_scopes *unit, struct unit_access access, uint64_t address, bool with_places,
                                bool *is_damaged)
{
    struct function_scopes *tree = tree_at(unit, access, address);
    if (!tree) {
        *is_damaged = unit->everywhere.is_damaged;
        return NULL;
    }
    uint64_t index;
    struct scope *innermost = &tree->scopes.items[range_table_find(&tree->ranges, address, &index) ? index : 0];
    *is_damaged = tree->is_damaged;
    for (struct scope *scope = innermost; scope; scope = (struct scope *)scope_parent(scope))
        *is_damaged |= !describe(unit, access, scope, with_places);
    return innermost;
}

static void free_list(struct function_list *list)
{
    for (size_t at = 0; at < list->functions.count; at++) {
        struct function_scopes *tree = list->functions.items[at].tree;
        if (tree) {
            free(tree->scopes.items);
            range_table_free(&tree->ranges);
            free(tree);
        }
    }
    free(list->functions.items);
    range_table_free(&list->ranges);
}

void scopes_free(struct unit_scopes *unit)
{
    free_list(&unit->in_namespaces);
    free_list(&unit->everywhere);
    abbreviations_free(&unit->abbreviations);
    arena_free(&unit->arena);
}
