#include "binary/elf_symbols.h"

struct elf_symbols elf_symbols_in(const struct elf_file *file, const struct section *section)
{
    const uint32_t type = section->header.sh_type;
    if ((type != SHT_SYMTAB && type != SHT_DYNSYM) || section->header.sh_flags & SHF_COMPRESSED)
        return (struct elf_symbols){0};
    const struct section strings = elf_file_section_at(file, section->header.sh_link);
    const struct bytes names = elf_file_contents(file, &strings);
    const uint8_t *last_nul = names.size ? memrchr(names.data, 0, names.size) : NULL;
    Elf_Data *entries = elf_file_data(file, section);
    if (!entries || !last_nul)
        return (struct elf_symbols){0};
    const size_t count = entries->d_size / gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT);
    return (struct elf_symbols){entries, MIN(count, (size_t)MAX_SYMBOLS), {names.data, last_nul - names.data + 1}};
}

const char *elf_symbols_get(const struct elf_symbols *symbols, size_t index, GElf_Sym *symbol)
{
    if (index >= symbols->count || !gelf_getsym(symbols->entries, (int)index, symbol) ||
        symbol->st_name >= symbols->names.size)
        return NULL;
    return (const char *)symbols->names.data + symbol->st_name;
}

/* What a section means for its symbols. */
struct home {
    bool counts;
    bool labels_count;
    uint64_t end;
    /* Added to a symbol's value, where no segment tells its place. */
    uint64_t shift;
    /* Added to a symbol's value to get its address in the file that was mapped. */
    uint64_t displacement;
};

/* The kernel lays out a module's lasting code first, in the order of the file. */
static void place_in_module(struct home *home, const struct section *section, uint64_t *used)
{
    home->counts &= section->header.sh_flags & SHF_EXECINSTR && !starts_with(section->name, ".init");
    if (!home->counts)
        return;
    home->shift = *used + -*used % MAX(section->header.sh_addralign, 1);
    home->end = section->header.sh_size;
    *used = home->shift + section->header.sh_size;
}

static struct home *survey_sections(const struct symbol_load *load, const struct elf_file *file, size_t count)
{
    struct home *homes = must_allocate(count, sizeof *homes);
    uint64_t used = 0;
    const uint64_t displacement = elf_file_displacement(load->layout, file);
    for (size_t index = 1; index < count; index++) {
        const struct section section = elf_file_section_at(file, index);
        struct home *home = &homes[index];
        home->counts = section.header.sh_flags & SHF_ALLOC;
        home->labels_count = strstr(section.name, "text") || strstr(section.name, "data");
        home->end = section.header.sh_addr + section.header.sh_size;
        if (load->kind == BINARY_KERNEL_MODULE) {
            place_in_module(home, &section, &used);
        } else if (load->kind == BINARY_USER) {
            const struct section real =
                section.header.sh_type == SHT_NOBITS ? elf_file_section_at(load->layout, index) : section;
            home->shift = real.header.sh_offset - section.header.sh_addr;
            home->displacement = displacement;
        }
    }
    return homes;
}

static bool is_kept(const GElf_Sym *symbol, const struct home *home)
{
    const unsigned type = GELF_ST_TYPE(symbol->st_info);
    const unsigned visibility = GELF_ST_VISIBILITY(symbol->st_other);
    if (!home->counts || symbol->st_name == 0)
        return false;
    if (type == STT_NOTYPE)
        return home->labels_count && visibility != STV_HIDDEN && visibility != STV_INTERNAL;
    return type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT;
}

/* Assemblers mark where code and data begin with names such as "$x" and "$d.12". */
static bool is_mapping_symbol(unsigned machine, const char *name)
{
    if (machine == EM_RISCV)
        return starts_with(name, "$x") || starts_with(name, "$d");
    return (machine == EM_ARM || machine == EM_AARCH64) && name[0] == '$' && name[1] && strchr("adtx", name[1]) &&
           (name[2] == '\0' || name[2] == '.');
}

static struct symbol convert(const struct symbol_load *load, const GElf_Sym *from, const struct home *home)
{
    struct symbol symbol = {.length = (uint32_t)MIN(from->st_size, UINT32_MAX),
                            .binding = GELF_ST_BIND(from->st_info),
                            .type = GELF_ST_TYPE(from->st_info)};
    /* The lowest bit marks Thumb code. */
    const bool may_be_thumb = load->layout->header.e_machine == EM_ARM && symbol.type == STT_FUNC;
    const uint64_t value = may_be_thumb ? from->st_value & ~1ULL : from->st_value;
    symbol.room = value < home->end ? (uint32_t)MIN(home->end - value, UINT32_MAX) : 0;
    if (load->kind != BINARY_USER || !elf_file_offset_of(load->layout, value + home->displacement, &symbol.start))
        symbol.start = value + home->shift;
    return symbol;
}

/* GNU ld puts the symbols that it made local after those of all source files, under a file without a name. */
static size_t end_of_static_symbols(const struct elf_symbols *symbols, size_t first_global)
{
    for (size_t index = MIN(first_global, symbols->count); index-- > 0;) {
        GElf_Sym entry;
        const char *name = elf_symbols_get(symbols, index, &entry);
        if (name && GELF_ST_TYPE(entry.st_info) == STT_FILE)
            return *name ? first_global : index;
    }
    return first_global;
}

bool elf_symbols_load(const struct symbol_load *load, const struct elf_file *file, uint32_t type)
{
    const struct section section = elf_file_section_of_type(file, type);
    const struct elf_symbols symbols = elf_symbols_in(file, &section);
    if (symbols.count == 0)
        return section.header.sh_size == 0;
    const size_t section_count = MIN(elf_file_section_count(file), (size_t)SHN_LORESERVE);
    AUTO_FREE struct home *homes = survey_sections(load, file, section_count);
    const size_t static_count = end_of_static_symbols(&symbols, section.header.sh_info);
    bool is_whole = true;
    table_reserve(load->table, symbols.count);
    for (size_t index = 0; index < symbols.count; index++) {
        if (atomic_load_explicit(load->abandoned, memory_order_relaxed))
            break;
        GElf_Sym entry;
        const char *name = elf_symbols_get(&symbols, index, &entry);
        is_whole &= name != NULL;
        if (!name || entry.st_shndx >= section_count || !is_kept(&entry, &homes[entry.st_shndx]) ||
            is_mapping_symbol(file->header.e_machine, name))
            continue;
        struct symbol symbol = convert(load, &entry, &homes[entry.st_shndx]);
        symbol.linkage_name = name;
        symbol.is_static = index < static_count;
        table_add(load->table, symbol);
    }
    table_end_batch(load->table);
    return is_whole;
}
