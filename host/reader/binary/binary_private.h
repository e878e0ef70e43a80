/* A binary's symbols and files, for the finders of symbols. Any thread may call these, without binary_lock. */
#ifndef PERFHOST_BINARY_BINARY_PRIVATE_H
#define PERFHOST_BINARY_BINARY_PRIVATE_H

#include "binary/binary.h"
#include "binary/go_table.h"
#include "binary/search.h"

/* Gives back a binary from binary_cache_intern, with all that points into it. It may be NULL. */
void binary_release(struct binary *binary);

/* One of its files that has been cut or overwritten, or NULL. Nothing that it gives can then be trusted. */
const struct watch *binary_changed_file(struct binary *binary, enum look look);

void binary_prefetch(struct binary *binary);
bool binary_find(struct binary *binary, uint64_t address, struct symbol_match *match);
bool binary_address_of(struct binary *binary, const char *linkage_name, uint64_t *address);
/* As table_each_function. */
void binary_each_function(struct binary *binary, void (*visit)(void *context, const struct symbol_match *match),
                          void *context);
/* Whether a file with .symtab was found. It loads nothing. */
bool binary_has_symbol_table(const struct binary *binary);
/* Whether it has no more symbols than those that it exports. */
bool binary_is_stripped(struct binary *binary);
/* Adds to an account why symbols or unwind data that it may have could not be read. True if that explains missing
 * names. */
bool binary_report_failures(struct binary *binary, struct account *account);

/* Empty unless it is a Go program, and not only its debug file was found. */
const struct go_table *binary_go_table(const struct binary *binary);
/* The file that was mapped, or else its debug file. Use only what needs no libelf. */
const struct elf_file *binary_layout(const struct binary *binary);

#endif
