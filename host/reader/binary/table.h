/* The symbols of one file, by address. Aliases are judged, and names demangled, only when a lookup meets them. So a
 * lookup changes the table, and threads must take turns. */
#ifndef PERFHOST_BINARY_TABLE_H
#define PERFHOST_BINARY_TABLE_H

#include "binary/folding.h"
#include "util/cursor.h"

enum { MAX_SYMBOLS = 1 << 26 };

struct table;

struct table *table_new(bool demangle);
void table_free(struct table *table);
/* From now on, table_find names folded functions by a list of them. */
void table_expect_folding(struct table *table, enum folder folder);

/* To fill a table: add a batch of symbols, end it, repeat, and finish. A batch is one ELF symbol table. */
void table_reserve(struct table *table, size_t more);
/* Room for a linkage name that no file holds. */
const char *table_keep_name(struct table *table, const char *name);
void table_add(struct table *table, struct symbol symbol);
void table_end_batch(struct table *table);
void table_finish(struct table *table);

/* The innermost function that covers an address, or else a label. */
bool table_find(struct table *table, uint64_t address, struct symbol_match *match);
/* The linkage name of the indirect function whose resolver starts at an address, or else of the resolver, or NULL. */
const char *table_indirect_function(struct table *table, uint64_t address);
/* Visits each function, part of a function and resolver. It names them all. */
void table_each_function(struct table *table, void (*visit)(void *context, const struct symbol_match *match),
                         void *context);
/* It reads every name. */
bool table_address_of(const struct table *table, const char *linkage_name, uint64_t *address);

#endif
