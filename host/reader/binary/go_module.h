/* The runtime's moduledata, the one sure way to Go's table: the system's linker may leave that no section of its own.
 */
#ifndef PERFHOST_BINARY_GO_MODULE_H
#define PERFHOST_BINARY_GO_MODULE_H

#include "binary/elf_file.h"

#define GO_MAGIC_OF_1_18 0xfffffff0U
#define GO_MAGIC_OF_1_20 0xfffffff1U

/* Link addresses. */
struct go_module {
    uint64_t table;
    /* What the table's offsets of code count from, and where its last function ends. */
    uint64_t code_start;
    uint64_t code_end;
    /* What its offsets of other data count from, or 0. */
    uint64_t function_data;
};

/* False unless the file has a table of Go 1.18 or later. */
bool go_module_find(const struct elf_file *file, struct go_module *module);

static inline uint8_t go_word_size(const struct elf_file *file)
{
    return file->header.e_ident[EI_CLASS] == ELFCLASS32 ? sizeof(uint32_t) : sizeof(uint64_t);
}

static inline uint64_t go_read_word(struct cursor *in, uint8_t size)
{
    return size == sizeof(uint64_t) ? cursor_u64(in) : cursor_u32(in);
}

#endif
