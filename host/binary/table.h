/* The symbols of one file, by address. Aliases are judged, and names demangled, only when a lookup meets them. So a
 * lookup changes the table, and threads must take turns. */
#ifndef PERFHOST_BINARY_TABLE_H
#define PERFHOST_BINARY_TABLE_H

#include "binary/symbol_match.h"
#include "util/arena.h"
#include "util/cursor.h"
#include "util/memory.h"

enum { MAX_SYMBOLS = 1 << 26 };

struct symbol {
    uint64_t start;
    /* It must outlive the table. */
    const char *linkage_name;
    uint32_t length;
    /* The bytes from its start to the end of its section; 0 when unknown. */
    uint32_t room;
    uint8_t binding;
    uint8_t type;
    /* The name is that of the function which the entry jumps to; the table adds "@plt". */
    bool is_plt_entry;

    /* The table fills in the rest. */
    bool stretched;
    uint32_t next_alias;
    const char *name;
};

enum table_kind {
    /* A symbol without a size reaches to the next, and of several at one address the best stands. */
    TABLE_OF_FILE,
    /* Code comes and goes, so a later symbol hides an earlier one. */
    TABLE_OF_LOG,
};

enum lookup { LOOKUP_RIGHT, LOOKUP_AS_PERF };

struct table;

struct table *table_new(enum table_kind kind, bool demangle);
void table_free(struct table *table);

/* To fill a table: add a batch of symbols, end it, repeat, and finish. A batch is one ELF symbol table. */
void table_reserve(struct table *table, size_t more);
void table_add(struct table *table, struct symbol symbol);
void table_end_batch(struct table *table);
void table_finish(struct table *table);
/* Symbols added after that are perf's guesses at PLT entries, which only LOOKUP_AS_PERF sees. */

size_t table_count(const struct table *table);
bool table_find(struct table *table, uint64_t address, enum lookup lookup, struct symbol_match *match);
/* The linkage name of the indirect function whose resolver starts at an address, or else of the resolver, or NULL. */
const char *table_indirect_function(struct table *table, uint64_t address);
/* It reads every name. */
bool table_address_of(const struct table *table, const char *linkage_name, uint64_t *address);

#endif
