/* The source file that a symbol table gives for code without debug data, by the rule of binutils' addr2line. */
#ifndef PERFHOST_SYMBOLS_SYMTAB_FILES_H
#define PERFHOST_SYMBOLS_SYMTAB_FILES_H

#include "symbols/symbolizer.h"

struct symtab_files;

/* The file of the last function that starts at or before an address in its section: "??" when the table names none, and
 * NULL when there is no such function. `*files` is NULL at first, and keeps what was read. */
const char *symtab_file_of(struct symtab_files **files, struct symbolizer *symbolizer, const struct module *module,
                           uint64_t address);
void symtab_files_free(struct symtab_files *files);

#endif
