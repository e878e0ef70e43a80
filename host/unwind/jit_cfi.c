#include "unwind/jit_cfi.h"

#include "symbols/jit/jitdump_provider.h"
#include "unwind/cfi.h"
#include "unwind/cfi_check.h"

#define SECTION_NAMES "\0.eh_frame"

/* libdw reads unwind data only from an ELF file. This is the least that will do. */
struct wrapper {
    Elf64_Ehdr header;
    Elf64_Shdr sections[3];
    char names[16];
    uint8_t eh_frame[];
};

static struct wrapper *wrap(const struct jit_unwind_data *data, uint16_t machine)
{
    struct wrapper *file = must_allocate(1, sizeof *file + data->eh_frame.size);
    const uint8_t order = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? ELFDATA2MSB : ELFDATA2LSB;
    file->header = (Elf64_Ehdr){.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, order, EV_CURRENT},
                                .e_type = ET_DYN,
                                .e_machine = machine,
                                .e_version = EV_CURRENT,
                                .e_shoff = offsetof(struct wrapper, sections),
                                .e_ehsize = sizeof file->header,
                                .e_shentsize = sizeof *file->sections,
                                .e_shnum = LENGTH_OF(file->sections),
                                .e_shstrndx = 1};
    file->sections[1] = (Elf64_Shdr){
        .sh_type = SHT_STRTAB, .sh_offset = offsetof(struct wrapper, names), .sh_size = sizeof SECTION_NAMES};
    file->sections[2] = (Elf64_Shdr){.sh_name = 1,
                                     .sh_type = SHT_PROGBITS,
                                     .sh_flags = SHF_ALLOC,
                                     .sh_addr = data->start,
                                     .sh_offset = offsetof(struct wrapper, eh_frame),
                                     .sh_size = data->eh_frame.size};
    memcpy(file->names, SECTION_NAMES, sizeof SECTION_NAMES);
    memcpy(file->eh_frame, data->eh_frame.data, data->eh_frame.size);
    return file;
}

bool jit_cfi_rule(struct symbolizer *symbolizer, const struct module *module, uint64_t address,
                  const struct architecture *architecture, struct arena *arena, struct rule *rule)
{
    struct jit_unwind_data data;
    if (!jitdump_unwind_data_at(symbolizer, module, address, &data))
        return false;
    AUTO_FREE struct wrapper *file = wrap(&data, architecture->machine);
    elf_version(EV_CURRENT);
    Elf *elf = elf_memory((char *)file, sizeof *file + data.eh_frame.size);
    if (!elf)
        out_of_memory();
    Dwarf_CFI *table = cfi_within_limits(elf, ".eh_frame") ? dwarf_getcfi_elf(elf) : NULL;
    const bool found = cfi_rule(table, architecture, address, arena, rule);
    if (table)
        dwarf_cfi_end(table);
    elf_end(elf);
    return found;
}
