#include "binary/dwarf/entries.h"

#include <dwarf.h>
#include <elf.h>

#include "binary/dwarf/initial_length.h"
#include "util/leb128.h"

/* Compilers count from 1, and the largest units have some thousands. */
enum { MAX_CODE = 1 << 17 };
/* An entry has a dozen or so. libdw finds each by reading all before it. */
enum { MAX_ATTRIBUTES = 256 };
/* No form has this number. */
enum { NO_FORM = 0, VARIES = -1 };

/* Attributes of known sizes, and then one that must be read. */
struct attribute_run {
    uint32_t fixed_size;
    uint16_t form;
    bool is_sibling;
};

struct abbreviation {
    /* In the unit's table, plus one. 0 if it has not been listed. */
    Dwarf_Off place;
    /* Its runs go on to the first with NO_FORM. 0 until they are known, and then an index plus one. */
    uint32_t first_run;
    uint16_t tag;
    bool has_children;
    bool has_code;
};

void abbreviations_free(struct abbreviations *abbreviations)
{
    free(abbreviations->by_code.items);
    free(abbreviations->runs.items);
}

static int size_of_form(const struct entry_walk *walk, uint64_t form)
{
    switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const:
        return 0;
    case DW_FORM_flag:
    case DW_FORM_data1:
    case DW_FORM_ref1:
    case DW_FORM_strx1:
    case DW_FORM_addrx1:
        return 1;
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_strx2:
    case DW_FORM_addrx2:
        return 2;
    case DW_FORM_strx3:
    case DW_FORM_addrx3:
        return 3;
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4:
    case DW_FORM_strx4:
    case DW_FORM_addrx4:
        return 4;
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sig8:
    case DW_FORM_ref_sup8:
        return 8;
    case DW_FORM_data16:
        return 16;
    case DW_FORM_addr:
        return walk->address_size;
    case DW_FORM_ref_addr:
        return walk->version == 2 ? walk->address_size : walk->offset_size;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_strp_sup:
    case DW_FORM_sec_offset:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt:
        return walk->offset_size;
    default:
        return VARIES;
    }
}

/* Passes over a value. If it refers to an entry of the same unit, the result is that entry's offset; otherwise 0. */
static inline uint64_t take_value(const struct entry_walk *walk, struct cursor *in, uint64_t form)
{
    if (UNLIKELY(form == DW_FORM_indirect))
        form = cursor_uleb128(in);
    uint64_t size = 0;
    switch (form) {
    case DW_FORM_ref1:
        return cursor_u8(in);
    case DW_FORM_ref2:
        return cursor_u16(in);
    case DW_FORM_ref4:
        return cursor_u32(in);
    case DW_FORM_ref8:
        return cursor_u64(in);
    case DW_FORM_ref_udata:
        return cursor_uleb128(in);
    case DW_FORM_udata:
    case DW_FORM_sdata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index:
        cursor_uleb128(in);
        break;
    case DW_FORM_string:
        cursor_string(in);
        break;
    case DW_FORM_block1:
        size = cursor_u8(in);
        break;
    case DW_FORM_block2:
        size = cursor_u16(in);
        break;
    case DW_FORM_block4:
        size = cursor_u32(in);
        break;
    case DW_FORM_block:
    case DW_FORM_exprloc:
        size = cursor_uleb128(in);
        break;
    default:
        /* An unknown form overruns. */
        size = (uint64_t)size_of_form(walk, form);
    }
    cursor_bytes(in, size);
    return 0;
}

/* The table is read only as far as it is needed, since many units may share a large one. */
static bool list_up_to(struct entry_walk *walk, uint64_t code)
{
    struct abbreviations *known = walk->abbreviations;
    while (code >= known->by_code.count || !known->by_code.items[code].place) {
        size_t length;
        Dwarf_Abbrev *next = dwarf_getabbrev(&walk->root, known->unlisted, &length);
        if (!next || next == DWARF_END_ABBREV || dwarf_getabbrevcode(next) > MAX_CODE)
            return false;
        ARRAY_REACH(&known->by_code, dwarf_getabbrevcode(next))->place = known->unlisted + 1;
        known->unlisted += length;
    }
    return true;
}

static __attribute__((noinline)) const struct abbreviation *learn(struct entry_walk *walk, uint64_t code)
{
    struct abbreviations *known = walk->abbreviations;
    if (!list_up_to(walk, code))
        return NULL;
    struct abbreviation *learned = &known->by_code.items[code];
    Dwarf_Abbrev *abbreviation = dwarf_getabbrev(&walk->root, learned->place - 1, &(size_t){0});
    if (!abbreviation || abbreviation == DWARF_END_ABBREV)
        return NULL;
    learned->tag = (uint16_t)MIN(dwarf_getabbrevtag(abbreviation), UINT16_MAX);
    learned->has_children = dwarf_abbrevhaschildren(abbreviation) > 0;
    const size_t first_run = known->runs.count;
    uint32_t fixed_size = 0;
    unsigned name;
    unsigned form;
    for (size_t at = 0; dwarf_getabbrevattr(abbreviation, at, &name, &form, NULL) == 0; at++) {
        if (at == MAX_ATTRIBUTES) {
            known->runs.count = first_run;
            return NULL;
        }
        const int size = size_of_form(walk, form);
        learned->has_code |= name == DW_AT_low_pc || name == DW_AT_ranges;
        if (size != VARIES && name != DW_AT_sibling) {
            fixed_size += (uint32_t)size;
            continue;
        }
        const uint16_t known_form = form == NO_FORM || form > UINT16_MAX ? UINT16_MAX : (uint16_t)form;
        *ARRAY_PUSH(&known->runs) = (struct attribute_run){fixed_size, known_form, name == DW_AT_sibling};
        fixed_size = 0;
    }
    *ARRAY_PUSH(&known->runs) = (struct attribute_run){fixed_size, NO_FORM};
    learned->first_run = (uint32_t)first_run + 1;
    return learned;
}

/* Makes the entry at the cursor the current one. Its code has been taken, and is not 0. */
static inline __attribute__((always_inline)) bool take_entry(struct entry_walk *walk, struct cursor *in, uint64_t code)
{
    const struct abbreviations *known = walk->abbreviations;
    const struct abbreviation *abbreviation =
        LIKELY(code < known->by_code.count && known->by_code.items[code].first_run) ? &known->by_code.items[code]
                                                                                    : learn(walk, code);
    if (UNLIKELY(!abbreviation))
        return false;
    walk->tag = abbreviation->tag;
    walk->has_code = abbreviation->has_code;
    walk->has_children = abbreviation->has_children;
    walk->sibling = NULL;
    for (const struct attribute_run *run = &known->runs.items[abbreviation->first_run - 1];; run++) {
        cursor_bytes(in, run->fixed_size);
        if (run->form == NO_FORM)
            return !in->overran;
        const uint64_t offset = take_value(walk, in, run->form);
        if (!run->is_sibling || !offset)
            continue;
        if (offset - (uint64_t)(in->at - walk->unit_start) > in->left)
            return false;
        walk->sibling = walk->unit_start + offset;
    }
}

/* The unit's bytes from `parent` on. libdw has read its header, but leaves the length unchecked. */
static struct cursor rest_of_unit(const struct entry_walk *walk, Dwarf_Die *parent)
{
    Dwarf *dwarf = dwarf_cu_getdwarf(parent->cu);
    const bool is_big_endian = elf_getident(dwarf_getelf(dwarf), NULL)[EI_DATA] == ELFDATA2MSB;
    const size_t passed = dwarf_cuoffset(parent);
    struct cursor in = cursor_over(walk->unit_start, passed, is_big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__));
    const uint64_t length = cursor_initial_length(&in, &(bool){0});
    const uintptr_t end = (uintptr_t)in.at + length;
    Dwarf_Die last;
    const bool is_whole =
        end > (uintptr_t)parent->addr && dwarf_die_addr_die(dwarf, (void *)(end - 1), &last) && last.cu == parent->cu;
    return cursor_over(parent->addr, is_whole ? end - (uintptr_t)parent->addr : 0, in.swapped);
}

struct entry_walk entry_walk_below(struct abbreviations *abbreviations, Dwarf_Die *parent)
{
    struct entry_walk walk = {.unit_start = (uint8_t *)parent->addr - dwarf_cuoffset(parent),
                              .abbreviations = abbreviations};
    dwarf_cu_die(parent->cu, &walk.root, &walk.version, NULL, &walk.address_size, &walk.offset_size, NULL, NULL);
    walk.in = rest_of_unit(&walk, parent);
    const uint64_t code = cursor_uleb128(&walk.in);
    walk.is_damaged = !code || !take_entry(&walk, &walk.in, code);
    return walk;
}

bool entry_walk_next(struct entry_walk *walk, bool descend)
{
    const size_t deepest = walk->depth + (descend || !walk->depth);
    struct cursor in = walk->in;
    for (size_t depth = walk->depth; !walk->is_damaged;) {
        if (walk->has_children && depth >= deepest && walk->sibling)
            cursor_bytes(&in, (uint64_t)(walk->sibling - in.at));
        else
            depth += walk->has_children;
        /* A code of 0 ends a list of children. Some compilers leave out those at the unit's end. */
        uint64_t code = 0;
        while (depth && in.left && (walk->entry = in.at, code = cursor_uleb128(&in)) == 0)
            depth--;
        walk->is_damaged = code ? !take_entry(walk, &in, code) : in.overran;
        if (!code)
            break;
        if (depth <= deepest) {
            walk->depth = depth;
            walk->in = in;
            return !walk->is_damaged;
        }
    }
    return false;
}

bool entry_walk_get(struct entry_walk *walk, Dwarf_Die *entry)
{
    return dwarf_die_addr_die(dwarf_cu_getdwarf(walk->root.cu), (void *)walk->entry, entry);
}
