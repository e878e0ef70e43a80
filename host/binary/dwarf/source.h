/* Inlined functions and source lines, from DWARF. */
#ifndef PERFHOST_BINARY_DWARF_SOURCE_H
#define PERFHOST_BINARY_DWARF_SOURCE_H

#include "binary/binary.h"

enum { MAX_INLINE_DEPTH = 256 };

/* A function and a place in it. The strings last as long as the binary, and are "" when unknown. */
struct source_level {
    /* Its linkage name, or else its plain name. */
    const char *function;
    const char *file;
    uint32_t line;
    uint32_t column;
    uint32_t discriminator;
    /* Where the function is declared. */
    uint32_t function_line;
    /* The name is plain, in a language whose symbols are mangled. `entry` is then where its code first begins. */
    bool is_plain_name;
    uint64_t entry;
    /* The same for all addresses of one function or inlined call; NULL when the debug data has no function here. */
    const void *scope;
};

/* Fills in the functions inlined at an address, innermost first, and last the function that holds them. Returns their
 * number: 0 without debug data. Without `with_lines`, line tables are not read. It takes the binary's lock. */
size_t source_lookup(struct binary *binary, uint64_t link_address, bool with_lines,
                     struct source_level levels[static MAX_INLINE_DEPTH]);

/* What binutils 2.40 prints in place of `file`, which source_lookup gave for the address. A quirk kept to match perf:
 * in DWARF 5 it starts each sequence of lines in file 0, and not in file 1. It takes the binary's lock. */
const char *source_file_as_addr2line(struct binary *binary, uint64_t link_address, const char *file);

#endif
