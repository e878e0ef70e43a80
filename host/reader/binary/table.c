#include "binary/table.h"

#include <elf.h>

#include "util/number_map.h"
#include "util/sort.h"

/* How many enclosing symbols a lookup looks through. */
enum { MAX_NESTING = 1024 };

/* An address at which symbols start. */
struct place {
    uint64_t start;
    /* The last address that any of them covers. */
    uint64_t last;
    uint32_t first_alias;
    /* One more than the index of the nearest earlier place that reaches further, or 0. */
    uint32_t enclosing;
};

struct table {
    /* In the order of adding. */
    ARRAY(struct symbol) symbols;
    ARRAY(size_t) batch_ends;
    struct place *places;
    size_t place_count;
    struct namer namer;
    enum folder folder;
    ARRAY(const struct folded *) folded;
    /* From the index of a symbol to an index of `folded`. */
    struct number_map folded_by_symbol;
};

struct table *table_new(bool demangle)
{
    struct table *table = NEW(struct table);
    table->namer.demangle = demangle;
    return table;
}

void table_free(struct table *table)
{
    if (!table)
        return;
    free(table->symbols.items);
    free(table->batch_ends.items);
    free(table->places);
    free(table->folded.items);
    number_map_free(&table->folded_by_symbol);
    arena_free(&table->namer.arena);
    free(table);
}

void table_expect_folding(struct table *table, enum folder folder)
{
    table->folder = folder;
}

void table_reserve(struct table *table, size_t more)
{
    ARRAY_RESERVE(&table->symbols, MIN(table->symbols.count + more, (size_t)MAX_SYMBOLS));
}

const char *table_keep_name(struct table *table, const char *name)
{
    return arena_string(&table->namer.arena, name);
}

void table_add(struct table *table, struct symbol symbol)
{
    if (table->symbols.count < MAX_SYMBOLS)
        *ARRAY_PUSH(&table->symbols) = symbol;
}

void table_end_batch(struct table *table)
{
    *ARRAY_PUSH(&table->batch_ends) = table->symbols.count;
}

static uint64_t last_address(const struct symbol *symbol)
{
    return symbol->start + MIN(symbol->length ? symbol->length - 1 : 0, UINT64_MAX - symbol->start);
}

/* Lets each symbol of a batch that has no size reach to the next symbol of this or an earlier batch, but not out of
 * its section. Of several at one address, that gives only the last a length. */
static void stretch_batch(struct table *table, const struct keyed *sorted, size_t first, size_t end)
{
    const struct keyed *next = NULL;
    for (size_t at = table->symbols.count; at-- > 0;) {
        if (sorted[at].id >= end)
            continue;
        struct symbol *symbol = &table->symbols.items[sorted[at].id];
        if (sorted[at].id >= first && symbol->length == 0) {
            const uint64_t to_next = next ? next->key - symbol->start : UINT64_MAX;
            symbol->length = (uint32_t)MIN(to_next, symbol->room);
            symbol->stretched = true;
        }
        next = &sorted[at];
    }
}

static void gather_places(struct table *table, const struct keyed *sorted)
{
    const size_t count = table->symbols.count;
    struct place *places = table->places = must_resize(NULL, count, sizeof *places);
    for (size_t at = 0; at < count;) {
        struct place place = {.start = sorted[at].key, .first_alias = sorted[at].id};
        for (bool more = true; more; at++) {
            struct symbol *symbol = &table->symbols.items[sorted[at].id];
            more = at + 1 < count && sorted[at + 1].key == place.start;
            symbol->alias_distance = more ? sorted[at + 1].id - sorted[at].id : 0;
            place.last = MAX(place.last, last_address(symbol));
        }
        place.enclosing = (uint32_t)table->place_count;
        while (place.enclosing && places[place.enclosing - 1].last <= place.last)
            place.enclosing = places[place.enclosing - 1].enclosing;
        places[table->place_count++] = place;
    }
}

void table_finish(struct table *table)
{
    const size_t count = table->symbols.count;
    AUTO_FREE struct keyed *sorted = must_resize(NULL, count, sizeof *sorted);
    for (uint32_t id = 0; id < count; id++)
        sorted[id] = (struct keyed){table->symbols.items[id].start, id};
    sort_by_key(sorted, count);
    for (size_t at = 0; at < table->batch_ends.count; at++)
        stretch_batch(table, sorted, at ? table->batch_ends.items[at - 1] : 0, table->batch_ends.items[at]);
    gather_places(table, sorted);
}

static size_t places_up_to(const struct table *table, uint64_t address)
{
    return count_up_to(table->places, table->place_count, sizeof *table->places, address);
}

/* Of the symbols of a place that reach an address, the one that is shown; or NULL. */
static struct symbol *best_alias(struct table *table, const struct place *place, uint64_t address, bool only_indirect)
{
    struct symbol *best = NULL;
    struct symbol *alias = &table->symbols.items[place->first_alias];
    for (unsigned steps = 0; alias && steps < MAX_ALIASES; alias = NEXT_ALIAS(alias), steps++) {
        const bool counts = only_indirect ? alias->type == STT_GNU_IFUNC : address - alias->start < alias->length;
        if (counts && (!best || (alias->stretched != best->stretched ? best->stretched
                                                                     : symbol_displaces(&table->namer, alias, best))))
            best = alias;
    }
    return best;
}

static struct symbol_match describe(struct table *table, const struct place *place, struct symbol *symbol)
{
    return (struct symbol_match){.name = symbol_name(&table->namer, symbol),
                                 .linkage_name = symbol->linkage_name,
                                 .start = symbol->start,
                                 .length = symbol->length,
                                 .binding = symbol->binding,
                                 .is_label = symbol->stretched && symbol->type == STT_NOTYPE,
                                 .aliases = &table->symbols.items[place->first_alias]};
}

static void name_if_folded(struct table *table, const struct place *place, struct symbol *symbol,
                           struct symbol_match *match)
{
    struct symbol *first = &table->symbols.items[place->first_alias];
    const uint64_t index = (uint64_t)(symbol - table->symbols.items);
    if (!symbol->was_judged && first->alias_distance && table->folder != FOLDER_NONE && symbol->type == STT_FUNC) {
        const struct folded *folded = find_folded(&table->namer, table->folder, first, symbol);
        symbol->was_judged = true;
        symbol->is_folded = folded;
        if (folded) {
            number_map_set(&table->folded_by_symbol, index, (uint32_t)table->folded.count);
            *ARRAY_PUSH(&table->folded) = folded;
        }
    }
    if (symbol->is_folded) {
        const struct folded *folded = table->folded.items[number_map_get(&table->folded_by_symbol, index)];
        match->name = folded->name;
        match->linkage_name = folded->linkage_name;
        match->folding = folded->folding;
    }
}

static bool is_alone(const struct table *table, const struct place *place, const struct symbol *symbol)
{
    const struct symbol *alias = &table->symbols.items[place->first_alias];
    for (unsigned steps = 0; alias && alias->length == symbol->length && steps < MAX_ALIASES; steps++)
        alias = NEXT_ALIAS(alias);
    return !alias && (place + 1 == table->places + table->place_count || place[1].start > place->last);
}

bool table_find(struct table *table, uint64_t address, struct symbol_match *match)
{
    bool found = false;
    size_t places_left = places_up_to(table, address);
    for (unsigned steps = 0; places_left > 0 && steps < MAX_NESTING; steps++) {
        const struct place *place = &table->places[--places_left];
        if (place->last < address) {
            places_left = place->enclosing;
            continue;
        }
        /* A label inside a function is not a function, so the search goes on outwards. */
        struct symbol *symbol = best_alias(table, place, address, false);
        if (!symbol || (found && symbol->stretched))
            continue;
        *match = describe(table, place, symbol);
        name_if_folded(table, place, symbol, match);
        match->is_alone = !symbol->stretched && is_alone(table, place, symbol);
        found = true;
        if (!symbol->stretched)
            break;
    }
    return found;
}

const char *table_indirect_function(struct table *table, uint64_t address)
{
    const size_t places = places_up_to(table, address);
    const struct place *place = places ? &table->places[places - 1] : NULL;
    if (!place || place->start != address)
        return NULL;
    const struct symbol *best = best_alias(table, place, address, true) ?: best_alias(table, place, address, false);
    return best ? best->linkage_name : NULL;
}

void table_each_function(struct table *table, void (*visit)(void *context, const struct symbol_match *match),
                         void *context)
{
    for (const struct place *place = table->places; place && place < table->places + table->place_count; place++) {
        struct symbol *symbol = best_alias(table, place, place->start, false);
        if (!symbol || (symbol->type != STT_FUNC && symbol->type != STT_GNU_IFUNC))
            continue;
        const struct symbol_match match = describe(table, place, symbol);
        visit(context, &match);
    }
}

bool table_address_of(const struct table *table, const char *linkage_name, uint64_t *address)
{
    for (size_t id = 0; id < table->symbols.count; id++) {
        if (strcmp(table->symbols.items[id].linkage_name, linkage_name) == 0) {
            *address = table->symbols.items[id].start;
            return true;
        }
    }
    return false;
}
