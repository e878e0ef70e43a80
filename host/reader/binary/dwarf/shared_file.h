/* Finds the file into which dwz moved the debug data that several programs share. */
#ifndef PERFHOST_BINARY_DWARF_SHARED_FILE_H
#define PERFHOST_BINARY_DWARF_SHARED_FILE_H

#include "binary/debuginfod.h"

bool needs_shared_file(const struct elf_file *file);
/* For a file that needs one. NULL if it is not found: `*failure`, which the caller frees, is the cause and the cure. */
struct elf_file *find_shared_file(const struct elf_file *file, const char *symfs, struct debuginfod *servers,
                                  char **failure);

#endif
