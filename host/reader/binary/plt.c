#include "binary/plt.h"

#include "binary/elf_symbols.h"
#include "util/number_map.h"

static bool is_plt(const struct section *section)
{
    return section->header.sh_flags & SHF_EXECINSTR && section->header.sh_type == SHT_PROGBITS &&
           (strcmp(section->name, ".plt") == 0 || starts_with(section->name, ".plt.") ||
            strcmp(section->name, ".iplt") == 0);
}

struct plt_span plt_span(const struct elf_file *file)
{
    struct plt_span span = {UINT64_MAX, 0};
    for (size_t index = 1, count = elf_file_section_count(file); index < count; index++) {
        const struct section section = elf_file_section_at(file, index);
        if (is_plt(&section)) {
            span.start = MIN(span.start, section.header.sh_offset);
            span.end = MAX(span.end, section.header.sh_offset + section.header.sh_size);
        }
    }
    return span;
}

static struct elf_symbols symbols_for(const struct elf_file *file, const struct section *relocations)
{
    const struct section section = elf_file_section_at(file, relocations->header.sh_link);
    return elf_symbols_in(file, &section);
}

static Elf_Data *relocations_in(const struct elf_file *file, const struct section *section)
{
    const bool has_some = section->header.sh_type == SHT_RELA || section->header.sh_type == SHT_REL;
    return has_some && section->header.sh_flags & SHF_ALLOC ? elf_file_data(file, section) : NULL;
}

static bool get_relocation(Elf_Data *relocations, size_t index, GElf_Rela *relocation)
{
    GElf_Rel plain;
    if (!relocations || index >= MAX_SYMBOLS)
        return false;
    if (relocations->d_type == ELF_T_RELA)
        return gelf_getrela(relocations, (int)index, relocation);
    if (!gelf_getrel(relocations, (int)index, &plain))
        return false;
    *relocation = (GElf_Rela){plain.r_offset, plain.r_info, 0};
    return true;
}

/* `function` is what the entry jumps to. Without one, it is named after its section. */
static void add_entry(struct table *table, const struct section *section, uint64_t start, uint64_t end,
                      const char *function)
{
    if (start >= end || end > UINT32_MAX || section->header.sh_offset > UINT64_MAX - end)
        return;
    AUTO_FREE char *name = function ? without_version(function) : must_copy(section->name);
    if (function)
        append_format(&name, "@plt");
    table_add(table, (struct symbol){.start = section->header.sh_offset + start,
                                     .linkage_name = table_keep_name(table, name),
                                     .length = (uint32_t)(end - start),
                                     .binding = STB_GLOBAL,
                                     .type = STT_FUNC,
                                     .is_plt_entry = function != NULL});
}

struct plt_reader {
    const struct elf_file *file;
    struct table *symbols;
    struct table *entries;
    /* The function that each slot of the GOT will hold. */
    string_list targets;
    struct number_map target_by_slot;
    /* The slot of each relocation in .rela.plt. */
    ARRAY(uint64_t) lazy_slots;
    /* On i386, what %ebx holds. */
    uint64_t got_address;
};

static const char *target_of(struct plt_reader *reader, const struct elf_symbols *symbols, const GElf_Rela *relocation)
{
    _Static_assert(R_386_JMP_SLOT == R_X86_64_JUMP_SLOT && R_386_GLOB_DAT == R_X86_64_GLOB_DAT, "one case for both");
    const bool is_arm = reader->file->header.e_machine == EM_AARCH64;
    const uint64_t type = GELF_R_TYPE(relocation->r_info);
    GElf_Sym symbol;
    uint64_t resolver;
    if (type == (is_arm ? R_AARCH64_JUMP_SLOT : R_X86_64_JUMP_SLOT) ||
        type == (is_arm ? R_AARCH64_GLOB_DAT : R_X86_64_GLOB_DAT))
        return elf_symbols_get(symbols, GELF_R_SYM(relocation->r_info), &symbol);
    if (type == (is_arm ? R_AARCH64_IRELATIVE : R_X86_64_IRELATIVE) &&
        elf_file_offset_of(reader->file, (uint64_t)relocation->r_addend, &resolver))
        return table_indirect_function(reader->symbols, resolver);
    return NULL;
}

static void read_relocations(struct plt_reader *reader, const struct section *section)
{
    const struct elf_symbols symbols = symbols_for(reader->file, section);
    const bool is_lazy = strcmp(section->name, ".rela.plt") == 0;
    Elf_Data *relocations = relocations_in(reader->file, section);
    GElf_Rela relocation;
    for (size_t index = 0; get_relocation(relocations, index, &relocation); index++) {
        const char *target = target_of(reader, &symbols, &relocation);
        if (is_lazy)
            *ARRAY_PUSH(&reader->lazy_slots) = relocation.r_offset;
        if (target && *target) {
            number_map_set(&reader->target_by_slot, relocation.r_offset, (uint32_t)reader->targets.count);
            *ARRAY_PUSH(&reader->targets) = target;
        }
    }
}

/* Consumes `opcode` if it is next. */
static bool take(struct cursor *code, const char *opcode)
{
    const size_t length = strlen(opcode);
    return code->left >= length && memcmp(code->at, opcode, length) == 0 && cursor_bytes(code, length);
}

#define X86_ENDBR64 "\xf3\x0f\x1e\xfa"
#define X86_PUSH "\x68"
#define X86_MOVE_TO_R11 "\x41\xbb"
#define X86_BND_PREFIX "\xf2"
#define X86_JUMP_THROUGH_RIP "\xff\x25"

/* Each of these consumes the start of an entry at `address` and returns its slot, or returns 0. */
static uint64_t decode_x86(const struct plt_reader *reader, struct cursor *code, uint64_t address)
{
    const size_t before = code->left;
    /* Beside .plt.sec, an entry of .plt only hands a relocation's number to the loader. */
    if (take(code, X86_ENDBR64) && take(code, X86_PUSH)) {
        const uint32_t number = cursor_u32(code);
        return number < reader->lazy_slots.count ? reader->lazy_slots.items[number] : 0;
    }
    if (take(code, X86_MOVE_TO_R11))
        cursor_u32(code);
    take(code, X86_BND_PREFIX);
    if (!take(code, X86_JUMP_THROUGH_RIP))
        return 0;
    const int64_t distance = cursor_i32(code);
    return address + (before - code->left) + (uint64_t)distance;
}

#define I386_ENDBR32 "\xf3\x0f\x1e\xfb"
#define I386_JUMP_THROUGH_ADDRESS "\xff\x25"
#define I386_JUMP_THROUGH_EBX "\xff\xa3"

static uint64_t decode_i386(const struct plt_reader *reader, struct cursor *code)
{
    take(code, I386_ENDBR32);
    if (take(code, I386_JUMP_THROUGH_EBX))
        return (uint32_t)(reader->got_address + cursor_u32(code));
    return take(code, I386_JUMP_THROUGH_ADDRESS) ? cursor_u32(code) : 0;
}

#define ARM64_BTI_C "\x5f\x24\x03\xd5"
#define ARM64_ADRP_MASK 0x9f00001fU
#define ARM64_ADRP_X16 0x90000010U
#define ARM64_LDR_MASK 0xffc003ffU
#define ARM64_LDR_X17_FROM_X16 0xf9400211U

static uint64_t decode_arm64(struct cursor *code, uint64_t address)
{
    enum { PAGE_BITS = 12, PAGES_SIGN = 1 << 20 };
    address += take(code, ARM64_BTI_C) ? sizeof(uint32_t) : 0;
    const uint32_t adrp = cursor_u32(code);
    const uint32_t load = cursor_u32(code);
    if ((adrp & ARM64_ADRP_MASK) != ARM64_ADRP_X16 || (load & ARM64_LDR_MASK) != ARM64_LDR_X17_FROM_X16)
        return 0;
    const uint64_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
    const uint64_t page = (address >> PAGE_BITS) + (pages ^ PAGES_SIGN) - PAGES_SIGN;
    return (page << PAGE_BITS) + (load >> 10 & 0xfff) * sizeof(uint64_t);
}

static uint64_t decode(const struct plt_reader *reader, struct cursor *code, uint64_t address)
{
    switch (reader->file->header.e_machine) {
    case EM_X86_64:
        return decode_x86(reader, code, address);
    case EM_386:
        return decode_i386(reader, code);
    case EM_AARCH64:
        return decode_arm64(code, address);
    default:
        return 0;
    }
}

/* Entries differ in size from linker to linker, so each reaches to where the next is found. */
static void read_section(struct plt_reader *reader, const struct section *section)
{
    const bool is_arm = reader->file->header.e_machine == EM_AARCH64;
    const size_t alignment = is_arm ? 4 : 8;
    const struct bytes contents = elf_file_contents(reader->file, section);
    const char *target = NULL;
    size_t start = 0;
    for (size_t at = 0; at < contents.size;) {
        struct cursor code =
            cursor_over(contents.data + at, contents.size - at, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
        const uint64_t address = section->header.sh_addr + at;
        const uint64_t slot = decode(reader, &code, address);
        if (!slot || code.overran) {
            at += alignment;
            continue;
        }
        add_entry(reader->entries, section, start, at, target);
        const uint32_t id = number_map_get(&reader->target_by_slot, slot);
        target = id == NO_ID ? NULL : reader->targets.items[id];
        start = at;
        at = contents.size - code.left;
        at += -at % alignment;
    }
    add_entry(reader->entries, section, start, contents.size, target);
}

static void read_entries(struct plt_reader *reader)
{
    /* Real files have two of the first kind and three of the second; overlapping ones could take for ever. */
    enum { MAX_SECTIONS = 16 };
    const size_t count = elf_file_section_count(reader->file);
    for (size_t index = 1, used = 0; index < count && used < MAX_SECTIONS; index++) {
        const struct section section = elf_file_section_at(reader->file, index);
        if (relocations_in(reader->file, &section)) {
            read_relocations(reader, &section);
            used++;
        }
    }
    for (size_t index = 1, used = 0; index < count && used < MAX_SECTIONS; index++) {
        const struct section section = elf_file_section_at(reader->file, index);
        if (is_plt(&section)) {
            read_section(reader, &section);
            used++;
        }
    }
}

struct table *plt_read(const struct elf_file *file, struct table *symbols, bool demangle)
{
    struct plt_reader reader = {.file = file, .symbols = symbols, .entries = table_new(demangle)};
    const struct section lazy_got = elf_file_section(file, ".got.plt");
    reader.got_address = (lazy_got.index ? lazy_got : elf_file_section(file, ".got")).header.sh_addr;
    read_entries(&reader);
    table_finish(reader.entries);
    free(reader.targets.items);
    free(reader.lazy_slots.items);
    number_map_free(&reader.target_by_slot);
    return reader.entries;
}

static bool is_in_section(const struct elf_file *file, const char *name, uint64_t address)
{
    const struct section section = elf_file_section(file, name);
    return section.index && address - section.header.sh_addr < section.header.sh_size;
}

struct got_slot got_slot_at(const struct elf_file *file, uint64_t address)
{
    if (!is_in_section(file, ".got", address) && !is_in_section(file, ".got.plt", address))
        return (struct got_slot){0};
    const uint64_t indirect = file->header.e_machine == EM_AARCH64 ? R_AARCH64_IRELATIVE : R_X86_64_IRELATIVE;
    for (size_t index = 1, count = elf_file_section_count(file); index < count; index++) {
        const struct section section = elf_file_section_at(file, index);
        Elf_Data *relocations = relocations_in(file, &section);
        GElf_Rela relocation;
        for (size_t at = 0; get_relocation(relocations, at, &relocation); at++) {
            if (relocation.r_offset != address)
                continue;
            if (!GELF_R_SYM(relocation.r_info))
                return (struct got_slot){NULL, (uint64_t)relocation.r_addend,
                                         GELF_R_TYPE(relocation.r_info) == indirect};
            const struct elf_symbols symbols = symbols_for(file, &section);
            GElf_Sym symbol;
            const char *name = elf_symbols_get(&symbols, GELF_R_SYM(relocation.r_info), &symbol);
            return (struct got_slot){name, name ? symbol.st_value : 0,
                                     name && GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC};
        }
    }
    const struct bytes stored = elf_file_bytes_at(file, address);
    struct cursor in = cursor_over(stored.data, stored.size, elf_file_is_swapped(file));
    return (struct got_slot){.address = cursor_u64(&in)};
}
