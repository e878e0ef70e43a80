/* A binary's symbols and code, for the rest of this folder. Any thread may call these, without binary_lock. */
#ifndef PERFHOST_BINARY_BINARY_PRIVATE_H
#define PERFHOST_BINARY_BINARY_PRIVATE_H

#include "binary/binary.h"
#include "binary/search.h"

/* It takes the files, and leaves `files` empty. */
struct binary *binary_new(struct binary_cache *binary_cache, struct found_files *files, enum binary_kind kind);
void binary_free(struct binary *binary);

void binary_prefetch(struct binary *binary);
bool binary_find(struct binary *binary, uint64_t address, enum lookup lookup, struct symbol_match *match);
bool binary_address_of(struct binary *binary, const char *linkage_name, uint64_t *address);
/* Whether a file with .symtab was found. It loads nothing. */
bool binary_has_symbol_table(const struct binary *binary);
/* Whether it has no more symbols than those that it exports. */
bool binary_is_stripped(struct binary *binary);

/* The file that was mapped, or else its debug file. Use only what needs no libelf: its image and segments. */
const struct elf_file *binary_layout(const struct binary *binary);

#endif
