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

#endif
