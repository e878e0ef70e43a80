#include "binary/table.h"

#include <elf.h>

#include "binary/demangle.h"
#include "binary/perf_tree.h"
#include "util/sort.h"

enum {
    /* How many enclosing symbols a lookup looks through. */
    MAX_NESTING = 1024,
    PERF_PAGE_SIZE = 4096,
    PERF_MAX_PLT_NAME = 1023,
};

/* An address at which symbols start. */
struct place {
    uint64_t start;
    /* The last address that any of them covers. */
    uint64_t last;
    uint32_t first_alias;
    /* NO_ID until it is needed. */
    uint32_t chosen;
    /* One more than the index of the nearest earlier place that reaches further, or 0. */
    uint32_t enclosing;
};

struct table {
    enum table_kind kind;
    bool demangle;
    /* In the order of adding. From `finished_count` on, they are perf's guesses. */
    ARRAY(struct symbol) symbols;
    size_t finished_count;
    ARRAY(size_t) batch_ends;
    struct place *places;
    size_t place_count;
    struct perf_tree *tree;
    struct arena names;
};

struct table *table_new(enum table_kind kind, bool demangle)
{
    struct table *table = NEW(struct table);
    table->kind = kind;
    table->demangle = demangle;
    return table;
}

void table_free(struct table *table)
{
    if (!table)
        return;
    free(table->symbols.items);
    free(table->batch_ends.items);
    free(table->places);
    perf_tree_free(table->tree);
    arena_free(&table->names);
    free(table);
}

void table_reserve(struct table *table, size_t more)
{
    ARRAY_RESERVE(&table->symbols, MIN(table->symbols.count + more, (size_t)MAX_SYMBOLS));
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

size_t table_count(const struct table *table)
{
    return table->finished_count;
}

/* As in perf, a symbol without a length still covers its own address. */
static uint64_t last_address(const struct symbol *symbol)
{
    return symbol->start + MIN(symbol->length ? symbol->length - 1 : 0, UINT64_MAX - symbol->start);
}

/* perf lets a symbol without a size run on into later sections, which is how PLT entries become "_init". */
static uint32_t true_length(const struct symbol *symbol)
{
    return symbol->stretched && symbol->room ? MIN(symbol->length, symbol->room) : symbol->length;
}

/* Lets each symbol of a batch that has no size reach to the next symbol of this or an earlier batch. */
static void stretch_batch(struct table *table, const struct keyed *sorted, size_t first, size_t end)
{
    const struct keyed *next = NULL;
    for (size_t at = table->symbols.count; at-- > 0;) {
        if (sorted[at].id >= end)
            continue;
        struct symbol *symbol = &table->symbols.items[sorted[at].id];
        if (sorted[at].id >= first && symbol->length == 0) {
            const uint64_t to_end_of_next_page = -symbol->start % PERF_PAGE_SIZE + PERF_PAGE_SIZE;
            symbol->length = (uint32_t)MIN(next ? next->key - symbol->start : to_end_of_next_page, UINT32_MAX);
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
        struct place place = {.start = sorted[at].key, .first_alias = sorted[at].id, .chosen = NO_ID};
        for (bool more = true; more; at++) {
            struct symbol *symbol = &table->symbols.items[sorted[at].id];
            more = at + 1 < count && sorted[at + 1].key == place.start;
            symbol->next_alias = more ? sorted[at + 1].id : NO_ID;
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
    const size_t count = table->finished_count = table->symbols.count;
    AUTO_FREE struct keyed *sorted = must_resize(NULL, count, sizeof *sorted);
    for (uint32_t id = 0; id < count; id++)
        sorted[id] = (struct keyed){table->symbols.items[id].start, id};
    sort_by_key(sorted, count);
    for (size_t at = 0; at < table->batch_ends.count; at++)
        stretch_batch(table, sorted, at ? table->batch_ends.items[at - 1] : 0, table->batch_ends.items[at]);
    gather_places(table, sorted);
}

static const char *with_plt_suffix(struct table *table, const char *name, size_t limit)
{
    AUTO_FREE char *text = must_format("%s@plt", name);
    return arena_copy(&table->names, text, strnlen(text, limit));
}

static const char *name_of(struct table *table, uint32_t id)
{
    struct symbol *symbol = &table->symbols.items[id];
    if (symbol->name)
        return symbol->name;
    AUTO_FREE char *plain = table->demangle ? demangle(symbol->linkage_name) : NULL;
    if (symbol->is_plt_entry) {
        const size_t limit = id < table->finished_count ? SIZE_MAX / 2 : PERF_MAX_PLT_NAME;
        symbol->linkage_name = with_plt_suffix(table, symbol->linkage_name, limit);
        symbol->name = plain ? with_plt_suffix(table, plain, limit) : symbol->linkage_name;
    } else {
        symbol->name = plain ? arena_string(&table->names, plain) : symbol->linkage_name;
    }
    return symbol->name;
}

static int standing(const struct symbol *symbol)
{
    return (symbol->length > 0) * 4 + (symbol->binding != STB_WEAK) * 2 + (symbol->binding == STB_GLOBAL);
}

static bool is_better_name(const char *name, const char *holder)
{
    if (strspn(name, "_") != strspn(holder, "_"))
        return strspn(name, "_") < strspn(holder, "_");
    if (strlen(name) != strlen(holder))
        return strlen(name) > strlen(holder);
    /* Older kernels give each system call such an alias. */
    return starts_with(holder, "SyS") || starts_with(holder, "compat_SyS");
}

/* Whether perf prefers an alias to one that was added before it. */
static bool displaces(struct table *table, uint32_t id, uint32_t holder)
{
    const struct symbol *symbols = table->symbols.items;
    if (table->kind == TABLE_OF_LOG)
        return true;
    if (standing(&symbols[id]) != standing(&symbols[holder]))
        return standing(&symbols[id]) > standing(&symbols[holder]);
    /* Most aliases are one symbol in both tables, and need no demangling. */
    if (strcmp(symbols[id].linkage_name, symbols[holder].linkage_name) == 0 && !strstr(symbols[id].linkage_name, "SyS"))
        return false;
    return is_better_name(name_of(table, id), name_of(table, holder));
}

static uint32_t chosen_at(struct table *table, struct place *place)
{
    if (place->chosen == NO_ID) {
        place->chosen = place->first_alias;
        for (uint32_t id = place->first_alias; (id = table->symbols.items[id].next_alias) != NO_ID;)
            place->chosen = displaces(table, id, place->chosen) ? id : place->chosen;
    }
    return place->chosen;
}

static size_t places_up_to(const struct table *table, uint64_t address)
{
    return count_up_to(table->places, table->place_count, sizeof *table->places, address);
}

/* Goes through the symbols that cover an address, from the innermost out. */
struct walk {
    uint64_t address;
    size_t places_left;
    unsigned steps;
};

static uint32_t next_covering(struct table *table, struct walk *walk)
{
    while (walk->places_left > 0 && walk->steps++ < MAX_NESTING) {
        struct place *place = &table->places[--walk->places_left];
        if (place->last < walk->address)
            walk->places_left = place->enclosing;
        else if (last_address(&table->symbols.items[chosen_at(table, place)]) >= walk->address)
            return place->chosen;
    }
    return NO_ID;
}

static bool describe(struct table *table, uint32_t id, struct symbol_match *match)
{
    if (id == NO_ID)
        return false;
    const char *name = name_of(table, id);
    const struct symbol *symbol = &table->symbols.items[id];
    *match = (struct symbol_match){name,
                                   symbol->linkage_name,
                                   symbol->start,
                                   true_length(symbol),
                                   symbol->binding,
                                   symbol->stretched && symbol->type == STT_NOTYPE};
    return true;
}

static uint32_t find_right(struct table *table, uint64_t address)
{
    const struct symbol *symbols = table->symbols.items;
    struct walk walk = {address, places_up_to(table, address), 0};
    uint32_t best = NO_ID;
    for (uint32_t id; (id = next_covering(table, &walk)) != NO_ID;) {
        if (address - symbols[id].start >= true_length(&symbols[id]))
            continue;
        /* A label inside a function is not a function. */
        if (best == NO_ID ||
            (table->kind == TABLE_OF_LOG ? id > best : symbols[best].stretched > symbols[id].stretched))
            best = id;
    }
    return best;
}

static void grow_tree(struct table *table, size_t first, size_t end)
{
    for (uint32_t id = (uint32_t)first; id < end; id++)
        perf_tree_insert(table->tree, id, table->symbols.items[id].start, last_address(&table->symbols.items[id]));
}

/* Erases a place's losers among the symbols from `first` to `end`. Returns the one that stands. */
static uint32_t prune_place(struct table *table, const struct place *place, uint32_t holder, size_t first, size_t end)
{
    for (uint32_t id = place->first_alias; id < end; id = table->symbols.items[id].next_alias) {
        if (id < first || id == holder)
            continue;
        const bool wins = displaces(table, id, holder);
        perf_tree_erase(table->tree, wins ? holder : id);
        holder = wins ? id : holder;
    }
    return holder;
}

/* Takes the steps that perf takes, in its order. */
static void build_tree(struct table *table)
{
    table->tree = perf_tree_new(table->symbols.count);
    AUTO_FREE uint32_t *holders = must_resize(NULL, table->place_count, sizeof *holders);
    for (size_t at = 0; at < table->place_count; at++)
        holders[at] = table->places[at].first_alias;
    size_t first = 0;
    for (size_t batch = 0; batch < table->batch_ends.count; batch++) {
        const size_t end = table->batch_ends.items[batch];
        grow_tree(table, first, end);
        for (size_t at = 0; at < table->place_count; at++)
            holders[at] = prune_place(table, &table->places[at], holders[at], first, end);
        first = end;
    }
    grow_tree(table, first, table->symbols.count);
}

/* The guess that starts last at or before an address, or NO_ID. Guesses ascend, and do not overlap each other. */
static uint32_t guess_up_to(const struct table *table, uint64_t address)
{
    const size_t count = table->symbols.count - table->finished_count;
    const size_t before =
        count ? count_up_to(table->symbols.items + table->finished_count, count, sizeof(struct symbol), address) : 0;
    return before ? (uint32_t)(table->finished_count + before - 1) : NO_ID;
}

/* Finds the symbol that a tree of any shape would give. False if the shape matters. */
static bool find_undisputed(struct table *table, uint64_t address, uint32_t *found)
{
    const struct symbol *symbols = table->symbols.items;
    const size_t places = places_up_to(table, address);
    struct walk walk = {address, places, 0};
    const uint32_t guess = guess_up_to(table, address);
    const uint32_t id = next_covering(table, &walk);
    const uint64_t latest_start = places ? table->places[places - 1].start : 0;
    if (guess != NO_ID && last_address(&symbols[guess]) >= address) {
        *found = guess;
        return id == NO_ID && symbols[guess].length > 0 && (!places || latest_start < symbols[guess].start);
    }
    *found = id;
    if (id == NO_ID)
        return true;
    return symbols[id].start == latest_start && (guess == NO_ID || symbols[guess].start < latest_start) &&
           next_covering(table, &walk) == NO_ID;
}

static uint32_t find_as_perf(struct table *table, uint64_t address)
{
    uint32_t id;
    if (table->kind == TABLE_OF_FILE && find_undisputed(table, address, &id))
        return id;
    if (!table->tree)
        build_tree(table);
    return perf_tree_find(table->tree, address);
}

bool table_find(struct table *table, uint64_t address, enum lookup lookup, struct symbol_match *match)
{
    return describe(table, lookup == LOOKUP_RIGHT ? find_right(table, address) : find_as_perf(table, address), match);
}

const char *table_indirect_function(struct table *table, uint64_t address)
{
    const size_t places = places_up_to(table, address);
    if (!places || table->places[places - 1].start != address)
        return NULL;
    const struct symbol *symbols = table->symbols.items;
    uint32_t best = NO_ID;
    uint32_t id = table->places[places - 1].first_alias;
    for (unsigned steps = 0; id != NO_ID && steps < MAX_NESTING; id = symbols[id].next_alias, steps++) {
        if (symbols[id].type == STT_GNU_IFUNC && (best == NO_ID || displaces(table, id, best)))
            best = id;
    }
    return symbols[best != NO_ID ? best : chosen_at(table, &table->places[places - 1])].linkage_name;
}

bool table_address_of(const struct table *table, const char *linkage_name, uint64_t *address)
{
    for (size_t id = 0; id < table->finished_count; id++) {
        if (strcmp(table->symbols.items[id].linkage_name, linkage_name) == 0) {
            *address = table->symbols.items[id].start;
            return true;
        }
    }
    return false;
}
