/* The table of functions, frame sizes, lines and inlined calls that Go's runtime needs, and that stripping therefore
 * leaves: .gopclntab, as Go 1.18 and later write it. Any thread may read it. Addresses are link addresses. */
#ifndef PERFHOST_BINARY_GO_TABLE_H
#define PERFHOST_BINARY_GO_TABLE_H

#include "binary/elf_file.h"
#include "binary/table.h"

/* Zero is a table without functions. */
struct go_table {
    bool swapped;
    /* Go 1.20 added the line on which each function starts. */
    bool has_start_lines;
    uint8_t instruction_size;
    uint32_t function_count;
    /* Where the offsets of functions count from. */
    uint64_t code_start;
    struct bytes names, units, files, programs, functions, function_data;
};

/* The runtime's own flags. Its tracebacks stop at a top frame. */
#define GO_TOP_FRAME 0x1U
/* The function moves the stack pointer in a way that its frame sizes do not follow. */
#define GO_WRITES_STACK_POINTER 0x2U
#define GO_ASSEMBLY 0x4U

/* The frame of the function at an address. */
struct go_frame {
    const char *function;
    uint8_t flags;
    /* Of the address, in the function. */
    uint32_t offset;
    /* How far the stack pointer has moved down since the function was entered, and how far its prologue moves it.
     * Assembly may take more room after that. */
    int32_t size;
    int32_t prologue_size;
};

/* It points into the file, and is empty for a file that has no such table. */
struct go_table go_table_of(const struct elf_file *file);
/* Adds the functions as one batch, by their offsets in the file. False if the table is damaged. */
bool go_table_load(const struct go_table *go, const struct elf_file *file, struct table *symbols);
/* False outside Go's code. */
bool go_table_frame(const struct go_table *go, uint64_t address, struct go_frame *frame);
/* As source_lookup. */
size_t go_table_source(const struct go_table *go, uint64_t address, bool with_lines,
                       struct source_level levels[static MAX_INLINE_DEPTH]);

#endif
