/* The image has the ELF header, the section headers, the names, and then the contents, each from the start of a page.
 */
#include "binary/dwarf/elf_image.h"

#include "util/memory.h"

/* The null section, and that of the names. */
enum { OWN_SECTIONS = 2, NAMES_SECTION = 1, ALIGNMENT = 4096 };

struct writer {
    uint8_t *at;
    bool is_big_endian;
    /* The size of an address or an offset. */
    size_t word;
};

static void put(struct writer *out, uint64_t value, size_t size)
{
    for (size_t at = 0; at < size; at++)
        *out->at++ = (uint8_t)(value >> 8 * (out->is_big_endian ? size - 1 - at : at));
}

static size_t names_offset(size_t count)
{
    return sizeof(Elf64_Ehdr) + (count + OWN_SECTIONS) * sizeof(Elf64_Shdr);
}

static size_t names_size(const struct image_section *sections, size_t count)
{
    size_t size = 1;
    for (size_t at = 0; at < count; at++)
        size += strlen(sections[at].name) + 1;
    return size;
}

size_t elf_image_lay_out(struct image_section *sections, size_t count)
{
    size_t size = names_offset(count) + names_size(sections, count);
    for (size_t at = 0; at < count; at++) {
        sections[at].offset = size + -size % ALIGNMENT;
        size = sections[at].offset + sections[at].size;
    }
    return size;
}

static void put_section(struct writer *out, size_t name, uint32_t type, size_t offset, size_t size)
{
    put(out, name, sizeof(Elf32_Word));
    put(out, type, sizeof(Elf32_Word));
    out->at += 2 * out->word; /* sh_flags, sh_addr */
    put(out, offset, out->word);
    put(out, size, out->word);
    out->at += 2 * sizeof(Elf32_Word) + 2 * out->word; /* sh_link, sh_info, sh_addralign, sh_entsize */
}

void elf_image_write_headers(uint8_t *image, const GElf_Ehdr *like, const struct image_section *sections, size_t count)
{
    const bool is_64_bit = like->e_ident[EI_CLASS] == ELFCLASS64;
    struct writer out = {mempcpy(image, like->e_ident, EI_NIDENT), like->e_ident[EI_DATA] == ELFDATA2MSB,
                         is_64_bit ? sizeof(Elf64_Off) : sizeof(Elf32_Off)};
    const size_t header_size = is_64_bit ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
    put(&out, like->e_type, sizeof(Elf32_Half));
    put(&out, like->e_machine, sizeof(Elf32_Half));
    put(&out, EV_CURRENT, sizeof(Elf32_Word));
    out.at += 2 * out.word; /* e_entry, e_phoff */
    put(&out, header_size, out.word);
    put(&out, like->e_flags, sizeof(Elf32_Word));
    put(&out, header_size, sizeof(Elf32_Half));
    out.at += 2 * sizeof(Elf32_Half); /* e_phentsize, e_phnum */
    put(&out, is_64_bit ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr), sizeof(Elf32_Half));
    put(&out, count + OWN_SECTIONS, sizeof(Elf32_Half));
    put(&out, NAMES_SECTION, sizeof(Elf32_Half));

    put_section(&out, 0, SHT_NULL, 0, 0);
    put_section(&out, 0, SHT_STRTAB, names_offset(count), names_size(sections, count));
    char *names = (char *)image + names_offset(count);
    char *name = names + 1;
    for (size_t at = 0; at < count; at++) {
        put_section(&out, (size_t)(name - names), SHT_PROGBITS, sections[at].offset, sections[at].size);
        name = stpcpy(name, sections[at].name) + 1;
    }
}
