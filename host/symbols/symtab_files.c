/* The source file that a symbol table gives for code without debug data. */
#include "symbols/symtab_files.h"

#include <gelf.h>

#include "binary/binary.h"

struct function_start {
    uint64_t address;
    uint64_t size;
    uint64_t section_end;
    /* It lasts as long as the binary. */
    const char *file;
    uint32_t order;
};

struct module_starts {
    bool is_read;
    ARRAY(struct function_start) starts;
};

struct symtab_files {
    ARRAY(struct module_starts) by_module;
};

static Elf_Scn *find_section(Elf *elf, uint32_t type, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type == type)
            return section;
    return NULL;
}

static bool may_be_function(const GElf_Sym *symbol)
{
    const unsigned type = GELF_ST_TYPE(symbol->st_info);
    const bool is_marker = type == STT_NOTYPE && !symbol->st_size && GELF_ST_BIND(symbol->st_info) == STB_LOCAL &&
                           GELF_ST_VISIBILITY(symbol->st_other) == STV_HIDDEN;
    return type != STT_SECTION && type != STT_OBJECT && type != STT_TLS && !is_marker &&
           symbol->st_shndx != SHN_UNDEF && symbol->st_shndx < SHN_LORESERVE;
}

static bool read_table(struct module_starts *module, Elf *elf, uint32_t type)
{
    GElf_Shdr table = {0};
    Elf_Data *data = elf_getdata(find_section(elf, type, &table), NULL);
    if (!data)
        return false;
    const char *file = NULL;
    bool any_symbol = false;
    /* A file's entry precedes its local symbols. It speaks for the global ones only if it is the only file. */
    bool many_files = false;
    GElf_Sym symbol;
    for (int index = 1; index < INT32_MAX && gelf_getsym(data, index, &symbol); index++) {
        if (GELF_ST_TYPE(symbol.st_info) == STT_FILE) {
            file = elf_strptr(elf, table.sh_link, symbol.st_name);
            /* The linker's own entry has no name: a bare folder says so, and is still a path. */
            file = file && !*file ? "/" : file;
            many_files = any_symbol;
            continue;
        }
        any_symbol = true;
        GElf_Shdr section;
        if (!may_be_function(&symbol) || !gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &section))
            continue;
        const bool has_file = file && (!many_files || GELF_ST_BIND(symbol.st_info) == STB_LOCAL);
        *ARRAY_PUSH(&module->starts) =
            (struct function_start){symbol.st_value, symbol.st_size, section.sh_addr + section.sh_size,
                                    has_file ? file : "??", (uint32_t)index};
    }
    return true;
}

/* Of those at one address, the longest, and then the first in the table, comes last. */
static int compare_starts(const void *left, const void *right)
{
    const struct function_start *a = left;
    const struct function_start *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    return (a->order < b->order) - (a->order > b->order);
}

static void read_starts(struct module_starts *module, struct binary *binary)
{
    binary_lock(binary);
    if (!read_table(module, binary_elf(binary), SHT_SYMTAB) &&
        !read_table(module, binary_debug_elf(binary), SHT_SYMTAB))
        read_table(module, binary_elf(binary), SHT_DYNSYM);
    binary_unlock(binary);
    if (module->starts.count)
        qsort(module->starts.items, module->starts.count, sizeof *module->starts.items, compare_starts);
    module->is_read = true;
}

const char *symtab_file_of(struct symtab_files **files, struct symbolizer *symbolizer, const struct module *module,
                           uint64_t address)
{
    struct binary *binary = module->kind == MODULE_NONE ? NULL : symbolizer_binary(symbolizer, module);
    uint64_t link_address;
    if (!binary || !symbolizer_link_address(symbolizer, module, address, &link_address))
        return NULL;
    if (!*files)
        *files = NEW(struct symtab_files);
    struct module_starts *known = ARRAY_REACH(&(*files)->by_module, module->view.id);
    if (!known->is_read)
        read_starts(known, binary);
    size_t after = 0;
    for (size_t end = known->starts.count; after < end;) {
        const size_t middle = after + (end - after) / 2;
        if (known->starts.items[middle].address <= link_address)
            after = middle + 1;
        else
            end = middle;
    }
    const struct function_start *last = after ? &known->starts.items[after - 1] : NULL;
    return last && link_address < last->section_end ? last->file : NULL;
}

void symtab_files_free(struct symtab_files *files)
{
    if (!files)
        return;
    for (size_t i = 0; i < files->by_module.count; i++)
        free(files->by_module.items[i].starts.items);
    free(files->by_module.items);
    free(files);
}
