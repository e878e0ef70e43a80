/* Reads ELF symbol tables, and keeps the symbols that perf keeps. */
#ifndef PERFHOST_BINARY_ELF_SYMBOLS_H
#define PERFHOST_BINARY_ELF_SYMBOLS_H

#include <stdatomic.h>

#include "binary/elf_file.h"
#include "binary/table.h"

/* It decides what the addresses in a file's table are. */
enum binary_kind {
    /* A program or a library: offsets in the file. */
    BINARY_USER,
    /* Link addresses. */
    BINARY_KERNEL,
    /* Offsets from where the kernel loads its code. */
    BINARY_KERNEL_MODULE,
};

struct elf_symbols {
    Elf_Data *entries;
    size_t count;
    /* They end with a NUL. */
    struct bytes names;
};

/* Its count is 0 if the section is no sound symbol table. */
struct elf_symbols elf_symbols_in(const struct elf_file *file, const struct section *section);
/* Returns the name, which lies in the file, or NULL if there is no such symbol. */
const char *elf_symbols_get(const struct elf_symbols *symbols, size_t index, GElf_Sym *symbol);

struct symbol_load {
    struct table *table;
    enum binary_kind kind;
    /* The file that was mapped, or else its debug file. */
    const struct elf_file *layout;
    /* When it is set, nobody wants the table any more. */
    const atomic_bool *abandoned;
};

/* Adds a file's table of type SHT_SYMTAB or SHT_DYNSYM as one batch. False if the table is damaged. */
bool elf_symbols_load(const struct symbol_load *load, const struct elf_file *file, uint32_t type);

#endif
