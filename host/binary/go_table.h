/* The table of functions and lines that Go's runtime needs, and that stripping therefore leaves: .gopclntab, as Go
 * 1.18 and later write it. Any thread may read it. */
#ifndef PERFHOST_BINARY_GO_TABLE_H
#define PERFHOST_BINARY_GO_TABLE_H

#include "binary/elf_file.h"
#include "binary/table.h"

/* Zero is a table without functions. */
struct go_table {
    bool swapped;
    uint8_t instruction_size;
    uint32_t function_count;
    /* Where the offsets of functions count from. */
    uint64_t text_start;
    struct bytes names, units, files, programs, functions;
};

/* It points into the file, and is empty for a file that has no such table. */
struct go_table go_table_of(const struct elf_file *file);
/* Adds the functions as one batch, by their offsets in the file. False if the table is damaged. */
bool go_table_load(const struct go_table *go, const struct elf_file *file, struct table *symbols);
/* The line of an address; for inlined code, that in the inlined function. */
bool go_table_line(const struct go_table *go, uint64_t address, const char **file, uint32_t *line);

#endif
