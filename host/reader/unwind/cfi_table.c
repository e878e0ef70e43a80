#include "unwind/cfi_table.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "util/leb128.h"

enum { FORMAT_BITS = 0x0f, BASE_BITS = 0x70, HEADER_VERSION = 1 };

/* A row of an .eh_frame_hdr, in the one encoding that linkers write. */
struct listed_entry {
    int32_t code;
    int32_t fde;
};

static uint64_t read_encoded(struct cursor *in, uint8_t encoding, uint8_t address_size)
{
    switch (encoding & FORMAT_BITS) {
    case DW_EH_PE_absptr:
    case DW_EH_PE_signed:
        return address_size == sizeof(uint32_t) ? cursor_u32(in) : cursor_u64(in);
    case DW_EH_PE_uleb128:
        return cursor_uleb128(in);
    case DW_EH_PE_sleb128:
        return (uint64_t)cursor_sleb128(in);
    case DW_EH_PE_udata2:
        return cursor_u16(in);
    case DW_EH_PE_sdata2:
        return (uint64_t)(int16_t)cursor_u16(in);
    case DW_EH_PE_udata4:
        return cursor_u32(in);
    case DW_EH_PE_sdata4:
        return (uint64_t)cursor_i32(in);
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return cursor_u64(in);
    default:
        in->overran = true;
        return 0;
    }
}

/* `in` reads a part of `whole`. */
static uint64_t read_pointer(struct cursor *in, uint8_t encoding, uint8_t address_size, struct placed_bytes whole)
{
    const uint64_t here = whole.address + ((uintptr_t)in->at - (uintptr_t)whole.bytes.data);
    const unsigned base = encoding & (BASE_BITS | DW_EH_PE_indirect);
    in->overran |= base != DW_EH_PE_absptr && base != DW_EH_PE_pcrel;
    const uint64_t pointer = read_encoded(in, encoding, address_size) + (base == DW_EH_PE_pcrel ? here : 0);
    return address_size == sizeof(uint32_t) ? (uint32_t)pointer : pointer;
}

uint64_t cfi_read_address(const struct cfi_entry *entry, struct cursor *in)
{
    return read_pointer(in, entry->pointer_encoding, entry->table->address_size, entry->table->section);
}

/* Returns as dwarf_next_cfi does. */
static int read_framed(const struct cfi_table *table, uint64_t offset, Dwarf_Off *next, Dwarf_CFI_Entry *framed)
{
    const unsigned char identity[EI_NIDENT] = {
        [EI_CLASS] = table->address_size == sizeof(uint32_t) ? ELFCLASS32 : ELFCLASS64,
        [EI_DATA] = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? ELFDATA2MSB : ELFDATA2LSB};
    Elf_Data data = {.d_buf = (void *)table->section.bytes.data, .d_size = table->section.bytes.size};
    return offset < data.d_size ? dwarf_next_cfi(identity, &data, table->is_eh_frame, offset, next, framed) : 1;
}

static struct cursor between(const uint8_t *start, const uint8_t *end)
{
    return cursor_over(start, start < end ? (size_t)(end - start) : 0, false);
}

static bool read_entry(const struct cfi_table *table, const Dwarf_FDE *fde, struct cfi_entry *entry)
{
    Dwarf_CFI_Entry owner;
    Dwarf_Off next;
    /* Each FDE reads its CIE again, so a long one would make a scan quadratic. */
    struct cfi_table near = *table;
    near.section.bytes.size = MIN(near.section.bytes.size, fde->CIE_pointer + MAX_CIE_SIZE);
    if (read_framed(&near, fde->CIE_pointer, &next, &owner) != 0 || !dwarf_cfi_cie_p(&owner))
        return false;
    const Dwarf_CIE *cie = &owner.cie;
    *entry = (struct cfi_entry){
        .table = table,
        .code_alignment = cie->code_alignment_factor,
        .data_alignment = cie->data_alignment_factor,
        .return_register = cie->return_address_register,
        .initial_instructions = between(cie->initial_instructions, cie->initial_instructions_end),
        .instructions = between(fde->start, fde->end),
    };
    struct cursor extras = cursor_over(cie->augmentation_data, cie->augmentation_data_size, false);
    for (const char *letter = cie->augmentation; *letter; letter++) {
        if (*letter == 'R')
            entry->pointer_encoding = cursor_u8(&extras);
        else if (*letter == 'L')
            cursor_u8(&extras);
        else if (*letter == 'P')
            read_encoded(&extras, cursor_u8(&extras), table->address_size);
        entry->is_signal |= *letter == 'S';
        entry->has_handlers |= *letter == 'L';
    }
    struct cursor *in = &entry->instructions;
    entry->start = cfi_read_address(entry, in);
    entry->size = read_encoded(in, entry->pointer_encoding, table->address_size);
    if (cie->augmentation[0] == 'z')
        cursor_bytes(in, cursor_uleb128(in));
    /* Linkers give code that they removed the address 0. */
    return !extras.overran && !in->overran && entry->start && entry->size;
}

static void scan(struct cfi_table *table)
{
    for (Dwarf_Off at = 0, next = 0; at <= UINT32_MAX; at = next) {
        Dwarf_CFI_Entry framed;
        struct cfi_entry entry;
        const int outcome = read_framed(table, at, &next, &framed);
        if (outcome == 0 && !dwarf_cfi_cie_p(&framed) && read_entry(table, &framed.fde, &entry))
            *ARRAY_PUSH(&table->scanned) = (struct keyed){entry.start, (uint32_t)at};
        if (outcome > 0 || next <= at)
            break;
    }
    sort_by_key(table->scanned.items, table->scanned.count);
}

/* `*listed` stays as it is unless the header has sorted pairs. */
static uint64_t read_header(struct placed_bytes header, uint8_t address_size, struct bytes *listed)
{
    struct cursor in = cursor_over(header.bytes.data, header.bytes.size, false);
    const uint8_t version = cursor_u8(&in);
    const uint8_t target_encoding = cursor_u8(&in);
    const uint8_t count_encoding = cursor_u8(&in);
    const uint8_t pair_encoding = cursor_u8(&in);
    const uint64_t target = read_pointer(&in, target_encoding, address_size, header);
    if (version != HEADER_VERSION || in.overran)
        return 0;
    const uint64_t count = read_encoded(&in, count_encoding, address_size);
    const uint8_t *pairs = cursor_array(&in, count, sizeof(struct listed_entry));
    if (!in.overran && pair_encoding == (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        *listed = (struct bytes){pairs, count * sizeof(struct listed_entry)};
    return target;
}

uint64_t cfi_header_target(struct placed_bytes header, uint8_t address_size)
{
    struct bytes listed;
    return read_header(header, address_size, &listed);
}

void cfi_table_open(struct cfi_table *table, struct placed_bytes header)
{
    read_header(header, table->address_size, &table->listed);
    table->header_address = header.address;
    if (!table->listed.size)
        scan(table);
}

void cfi_table_free(struct cfi_table *table)
{
    free(table->scanned.items);
}

/* These give the offset of the last FDE whose code starts at or before the address, or else one past any section. */
static uint64_t search_listed(const struct cfi_table *table, uint64_t link_address)
{
    uint64_t offset = UINT64_MAX;
    for (size_t low = 0, high = table->listed.size / sizeof(struct listed_entry); low < high;) {
        const size_t middle = low + (high - low) / 2;
        struct listed_entry pair;
        memcpy(&pair, table->listed.data + middle * sizeof pair, sizeof pair);
        if (pair.code <= (int64_t)(link_address - table->header_address)) {
            offset = table->header_address + (uint64_t)pair.fde - table->section.address;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return offset;
}

static uint64_t search_scanned(const struct cfi_table *table, uint64_t link_address)
{
    const size_t started = count_up_to(table->scanned.items, table->scanned.count, sizeof(struct keyed), link_address);
    return started ? table->scanned.items[started - 1].id : UINT64_MAX;
}

bool cfi_table_find(const struct cfi_table *table, uint64_t link_address, struct cfi_entry *entry)
{
    const uint64_t offset = (table->listed.size ? search_listed : search_scanned)(table, link_address);
    Dwarf_CFI_Entry framed;
    Dwarf_Off next;
    return read_framed(table, offset, &next, &framed) == 0 && !dwarf_cfi_cie_p(&framed) &&
           read_entry(table, &framed.fde, entry) && link_address - entry->start < entry->size;
}
