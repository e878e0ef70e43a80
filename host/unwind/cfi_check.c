#include "unwind/cfi_check.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>

#include "util/cursor.h"

enum { PRIMARY_OPCODE_BITS = 0xc0, POINTER_FORMAT_BITS = 0x07 };

/* What a CIE says about its FDEs. */
struct layout {
    uint8_t address_size;
    uint8_t pointer_encoding;
    bool has_augmentation;
};

/* LEB128. As in libdw, one that goes on past 64 bits ends there and is the largest number. */
static uint64_t read_number(struct cursor *in)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const uint8_t byte = cursor_u8(in);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    return UINT64_MAX;
}

static void skip_pointer(struct cursor *in, const struct layout *layout, uint8_t encoding)
{
    const unsigned format = encoding & POINTER_FORMAT_BITS;
    if (encoding == DW_EH_PE_omit)
        return;
    if (format == DW_EH_PE_uleb128)
        read_number(in);
    else
        cursor_bytes(in, format == DW_EH_PE_absptr ? layout->address_size : 1U << (format - 1));
}

/* 'r' is a register, 'n' a number, 'b' a block, 'p' a pointer, and a digit that many bytes. */
static const char *operands_of(uint8_t opcode)
{
    static const char *const operands[DW_CFA_high_user + 1] = {
        [DW_CFA_set_loc] = "p",
        [DW_CFA_advance_loc1] = "1",
        [DW_CFA_advance_loc2] = "2",
        [DW_CFA_advance_loc4] = "4",
        [DW_CFA_MIPS_advance_loc8] = "8",
        [DW_CFA_offset_extended] = "rn",
        [DW_CFA_offset_extended_sf] = "rn",
        [DW_CFA_GNU_negative_offset_extended] = "rn",
        [DW_CFA_val_offset] = "rn",
        [DW_CFA_val_offset_sf] = "rn",
        [DW_CFA_register] = "rn",
        [DW_CFA_restore_extended] = "r",
        [DW_CFA_undefined] = "r",
        [DW_CFA_same_value] = "r",
        [DW_CFA_expression] = "rb",
        [DW_CFA_val_expression] = "rb",
        [DW_CFA_def_cfa] = "nn",
        [DW_CFA_def_cfa_sf] = "nn",
        [DW_CFA_def_cfa_register] = "n",
        [DW_CFA_def_cfa_offset] = "n",
        [DW_CFA_def_cfa_offset_sf] = "n",
        [DW_CFA_def_cfa_expression] = "b",
        [DW_CFA_GNU_args_size] = "n",
    };
    if (opcode & PRIMARY_OPCODE_BITS)
        return (opcode & PRIMARY_OPCODE_BITS) == DW_CFA_offset ? "n" : NULL;
    return operands[opcode];
}

static bool instructions_within_limits(struct cursor in, const struct layout *layout)
{
    for (ptrdiff_t remembered = 0; in.left;) {
        const uint8_t opcode = cursor_u8(&in);
        remembered += (opcode == DW_CFA_remember_state) - (opcode == DW_CFA_restore_state);
        if (remembered > MAX_REMEMBERED_STATES)
            return false;
        for (const char *kind = operands_of(opcode); kind && *kind; kind++) {
            if (*kind == 'p')
                skip_pointer(&in, layout, layout->pointer_encoding);
            else if (*kind == 'b')
                cursor_bytes(&in, read_number(&in));
            else if (*kind <= '8')
                cursor_bytes(&in, (uint64_t)(*kind - '0'));
            else if (read_number(&in) > MAX_CFI_REGISTER && *kind == 'r')
                return false;
        }
    }
    return true;
}

static struct layout layout_of(const Dwarf_CIE *cie, const unsigned char *identity)
{
    struct layout layout = {identity[EI_CLASS] == ELFCLASS64 ? 8 : 4, DW_EH_PE_absptr, cie->augmentation[0] == 'z'};
    struct cursor in = cursor_over(cie->augmentation_data, cie->augmentation_data_size, false);
    for (const char *letter = cie->augmentation; *letter; letter++) {
        if (*letter == 'R')
            layout.pointer_encoding = cursor_u8(&in);
        else if (*letter == 'L')
            cursor_u8(&in);
        else if (*letter == 'P')
            skip_pointer(&in, &layout, cursor_u8(&in));
    }
    return layout;
}

static struct cursor between(const uint8_t *start, const uint8_t *end)
{
    return cursor_over(start, start < end ? (size_t)(end - start) : 0, false);
}

static bool table_within_limits(const unsigned char *identity, Elf_Data *data, bool is_eh_frame)
{
    struct layout layout = {0};
    Dwarf_Off layout_offset = (Dwarf_Off)-1;
    Dwarf_CFI_Entry entry;
    Dwarf_CFI_Entry owner;
    for (Dwarf_Off at = 0, next = 0, unused; at<data->d_size; at = next> at ? next : data->d_size) {
        if (dwarf_next_cfi(identity, data, is_eh_frame, at, &next, &entry) != 0)
            continue;
        struct cursor in;
        if (dwarf_cfi_cie_p(&entry)) {
            layout = layout_of(&entry.cie, identity);
            layout_offset = at;
            in = between(entry.cie.initial_instructions, entry.cie.initial_instructions_end);
        } else {
            if (entry.fde.CIE_pointer != layout_offset) {
                if (entry.fde.CIE_pointer >= data->d_size ||
                    dwarf_next_cfi(identity, data, is_eh_frame, entry.fde.CIE_pointer, &unused, &owner) != 0 ||
                    !dwarf_cfi_cie_p(&owner))
                    continue;
                layout = layout_of(&owner.cie, identity);
                layout_offset = entry.fde.CIE_pointer;
            }
            in = between(entry.fde.start, entry.fde.end);
            skip_pointer(&in, &layout, layout.pointer_encoding);
            skip_pointer(&in, &layout, layout.pointer_encoding);
            if (layout.has_augmentation)
                cursor_bytes(&in, read_number(&in));
        }
        if (!instructions_within_limits(in, &layout))
            return false;
    }
    return true;
}

bool cfi_within_limits(Elf *elf, const char *name)
{
    const unsigned char *identity = (const unsigned char *)elf_getident(elf, NULL);
    size_t names;
    if (!identity || elf_getshdrstrndx(elf, &names) != 0)
        return true;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *found = gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        Elf_Data *data = found && strcmp(found, name) == 0 ? elf_getdata(section, NULL) : NULL;
        if (data && data->d_buf && !table_within_limits(identity, data, strcmp(name, ".eh_frame") == 0))
            return false;
    }
    return true;
}
