/* Tells identical functions that a linker or a compiler folded into one from the aliases of one function, and names
 * them. Both are just symbols at one address, so it goes by what the names and the linker make possible. */
#ifndef PERFHOST_BINARY_FOLDING_H
#define PERFHOST_BINARY_FOLDING_H

#include "binary/aliases.h"
#include "binary/elf_file.h"

/* What may have folded functions in a file. */
enum folder {
    FOLDER_NONE,
    /* It keeps the addresses of C's exported functions apart. */
    FOLDER_COMPILER,
    FOLDER_LINKER,
    /* The same, in a file with symbol versions. These linkers do not mark them in the names. */
    FOLDER_LINKER_WITH_VERSIONS,
};

/* From a binary's two files, of which either may be NULL. */
enum folder folder_of(const struct elf_file *code, const struct elf_file *symbols);

struct folded {
    enum folding folding;
    /* Such as "parse|scan". */
    const char *name;
    const char *linkage_name;
};

/* `first` is the first of the symbols at an address, and `usual` the one that is shown if they are aliases. NULL if
 * they are. The namer owns the result. */
const struct folded *find_folded(struct namer *namer, enum folder folder, struct symbol *first, struct symbol *usual);

#endif
