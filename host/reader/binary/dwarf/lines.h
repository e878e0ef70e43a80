/* The line table of one compilation unit, in DWARF 2 to 5.
 *
 * libdw merges a table's sequences into one sorted list. There the rows of a function that the linker removed, which
 * start at address 0, cannot be told from those of the live code that they cover. So the tables are read here. */
#ifndef PERFHOST_BINARY_DWARF_LINES_H
#define PERFHOST_BINARY_DWARF_LINES_H

#include "binary/dwarf/dwarf_file.h"

struct line_row {
    uint64_t address;
    uint32_t file;
    uint32_t line;
    uint32_t column;
    uint32_t discriminator;
};

struct line_table;

/* `built_in` is the folder in which the compiler ran, or NULL. It and the sections must outlive the table. Sequences
 * that start below `code_start` are left out. NULL if the table is damaged. */
struct line_table *line_table_read(const struct line_sections *sections, uint64_t offset, const char *built_in,
                                   uint64_t code_start);
void line_table_free(struct line_table *table);

/* NULL when no row covers the address. */
const struct line_row *line_table_row(struct line_table *table, uint64_t address);
/* The whole path of a file, which lasts as long as the table; "" for an unknown one. */
const char *line_table_path(struct line_table *table, uint64_t file);

enum { MD5_SIZE = 16 };

/* The MD5 of the file that line_table_path has called `path`; NULL if the table has none. */
const uint8_t *line_table_md5(const struct line_table *table, const char *path);

#endif
