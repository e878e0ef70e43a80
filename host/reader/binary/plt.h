/* Names for PLT entries, which no symbol table lists. */
#ifndef PERFHOST_BINARY_PLT_H
#define PERFHOST_BINARY_PLT_H

#include "binary/elf_file.h"
#include "binary/table.h"

/* The file offsets between which the PLT sections lie. */
struct plt_span {
    uint64_t start;
    uint64_t end;
};

struct plt_span plt_span(const struct elf_file *file);

/* A table of the entries, each named after the relocation that it jumps through. What lies between them has the name
 * of its section. `symbols` is the file's finished table. */
struct table *plt_read(const struct elf_file *file, struct table *symbols, bool demangle);

/* What the loader puts into a word of the GOT: an address in the file, what the resolver there returns, or else
 * that of a symbol which it looks up and may find anywhere. All is zero for a word elsewhere, which the program may
 * change. */
struct got_slot {
    const char *symbol;
    uint64_t address;
    bool is_resolver;
};

/* For a 64-bit file. It reads every relocation. */
struct got_slot got_slot_at(const struct elf_file *file, uint64_t address);

#endif
