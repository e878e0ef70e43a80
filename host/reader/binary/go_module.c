#include "binary/go_module.h"

/* Which word of the moduledata has each. */
enum {
    WORD_TABLE = 0,
    WORD_NAMES = 1,
    WORD_FUNCTIONS = 13,
    WORD_CODE_END = 21,
    WORD_CODE_START = 22,
    WORD_DATA_IN_1_18 = 38,
    WORD_DATA_IN_1_20 = 40,
    MODULE_WORDS = 56,
};
/* The names follow the table's header. */
enum { LONGEST_HEADER = 256 };

/* A section that may hold the moduledata. */
struct holder {
    const struct elf_file *file;
    struct bytes bytes;
};

static uint64_t word_at(const struct holder *holder, size_t index)
{
    const uint8_t size = go_word_size(holder->file);
    struct cursor in = cursor_at(holder->bytes, (uint64_t)index * size, size, elf_file_is_swapped(holder->file));
    return go_read_word(&in, size);
}

static uint32_t magic_at(const struct elf_file *file, uint64_t address)
{
    struct cursor in = cursor_at(elf_file_bytes_at(file, address), 0, sizeof(uint32_t), elf_file_is_swapped(file));
    return cursor_u32(&in);
}

static uint64_t find_function_data(const struct holder *holder, size_t first, uint32_t magic)
{
    if (!elf_file_section(holder->file, ".go.module").index)
        return word_at(holder, first + (magic == GO_MAGIC_OF_1_18 ? WORD_DATA_IN_1_18 : WORD_DATA_IN_1_20));
    /* From Go 1.26 on, the word moves between releases, but is the first that points to the table's tail. */
    const uint64_t functions = word_at(holder, first + WORD_FUNCTIONS);
    for (size_t at = 0; at < elf_file_section_count(holder->file); at++) {
        const GElf_Shdr table = elf_file_section_at(holder->file, at).header;
        if (!(table.sh_flags & SHF_ALLOC) || functions - table.sh_addr >= table.sh_size)
            continue;
        for (size_t word = WORD_DATA_IN_1_20; word < MODULE_WORDS; word++) {
            const uint64_t address = word_at(holder, first + word);
            if (address > functions && address - table.sh_addr < table.sh_size)
                return address;
        }
    }
    return 0;
}

static bool search(const struct holder *holder, struct go_module *module)
{
    const size_t count = holder->bytes.size / go_word_size(holder->file);
    for (size_t first = 0; first + WORD_CODE_START < count; first++) {
        const uint64_t table = word_at(holder, first + WORD_TABLE);
        const uint64_t names = table ? word_at(holder, first + WORD_NAMES) : 0;
        const uint32_t magic = names > table && names - table <= LONGEST_HEADER ? magic_at(holder->file, table) : 0;
        if (magic == GO_MAGIC_OF_1_18 || magic == GO_MAGIC_OF_1_20) {
            *module =
                (struct go_module){table, word_at(holder, first + WORD_CODE_START),
                                   word_at(holder, first + WORD_CODE_END), find_function_data(holder, first, magic)};
            return true;
        }
    }
    return false;
}

/* In a position-independent file, some linkers leave a pointer zero, and its value to the relocation's addend. */
static void relocate(const struct elf_file *file, uint64_t address, uint8_t *copy, size_t size)
{
    const uint32_t relative = file->header.e_machine == EM_AARCH64 ? R_AARCH64_RELATIVE : R_X86_64_RELATIVE;
    const struct section relocations = elf_file_section_of_type(file, SHT_RELA);
    const struct bytes all = elf_file_contents(file, &relocations);
    for (struct cursor in = cursor_over(all.data, all.size, elf_file_is_swapped(file));
         in.left >= sizeof(Elf64_Rela);) {
        const uint64_t offset = cursor_u64(&in) - address;
        const uint64_t type = ELF64_R_TYPE(cursor_u64(&in));
        const uint8_t *addend = cursor_bytes(&in, sizeof(uint64_t));
        if (type == relative && offset < size && size - offset >= sizeof(uint64_t))
            memcpy(copy + offset, addend, sizeof(uint64_t));
    }
}

bool go_module_find(const struct elf_file *file, struct go_module *module)
{
    struct section section = elf_file_section(file, ".go.module");
    if (!section.index)
        section = elf_file_section(file, ".noptrdata");
    struct holder holder = {file, elf_file_contents(file, &section)};
    if (!holder.bytes.size)
        return false;
    if (search(&holder, module))
        return true;
    /* The size may be that of a hole. */
    AUTO_FREE uint8_t *copy = malloc(holder.bytes.size);
    if (!copy)
        return false;
    memcpy(copy, holder.bytes.data, holder.bytes.size);
    relocate(file, section.header.sh_addr, copy, holder.bytes.size);
    holder.bytes.data = copy;
    return search(&holder, module);
}
