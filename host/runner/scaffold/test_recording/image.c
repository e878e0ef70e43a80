#include "scaffold/test_recording/image.h"

#include <elf.h>

enum { FUNCTION_SIZE = 16, PAGE = 4096, AFTER_HEADERS = 128 };
enum { TEXT = 1, DATA, NOTE, SYMBOLS, NAMES, SECTIONS };

static uint64_t variable_offset(size_t index)
{
    return PAGE + index * IMAGE_VARIABLE_SIZE;
}

static uint64_t function_offset(const struct image *image, size_t index)
{
    const size_t variables = image->variables.by_id.count;
    return (variables ? variable_offset(variables) : AFTER_HEADERS) + index * FUNCTION_SIZE;
}

uint64_t image_function(struct image *image, const char *name)
{
    return function_offset(image, strings_intern(&image->functions, name)) + FUNCTION_SIZE / 2;
}

uint64_t image_variable(struct image *image, const char *name)
{
    return variable_offset(strings_intern(&image->variables, name));
}

uint64_t image_end(const struct image *image)
{
    return function_offset(image, image->functions.by_id.count);
}

void image_build_id(const struct image *image, uint8_t id[IMAGE_BUILD_ID_SIZE])
{
    static const char mark[] = "test kernel.";
    AUTO_BUFFER byte_buffer names = {0};
    put_string(&names, mark);
    for (size_t at = 0; at < image->functions.by_id.count; at++)
        put_string(&names, image->functions.by_id.items[at]);
    const uint64_t hash = hash_bytes(names.items, names.count, 0);
    memcpy(id, &hash, sizeof hash);
    memcpy(id + sizeof hash, mark, IMAGE_BUILD_ID_SIZE - sizeof hash);
}

/* One table has the names of symbols and sections. */
static Elf64_Word add_name(byte_buffer *names, const char *name)
{
    const Elf64_Word offset = (Elf64_Word)names->count;
    put_string(names, name);
    return offset;
}

static void put_symbols(byte_buffer *file, byte_buffer *names, const struct image *image)
{
    put_zeros(file, sizeof(Elf64_Sym));
    if (image->link_address)
        PUT(file, Elf64_Sym,
            {add_name(names, "_text"), ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), 0, TEXT, image->link_address, 1});
    for (size_t at = 0; at < image->functions.by_id.count; at++)
        PUT(file, Elf64_Sym,
            {add_name(names, image->functions.by_id.items[at]), ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), 0, TEXT,
             image->link_address + function_offset(image, at), FUNCTION_SIZE});
    for (size_t at = 0; at < image->variables.by_id.count; at++)
        PUT(file, Elf64_Sym,
            {add_name(names, image->variables.by_id.items[at]), ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT), 0, DATA,
             variable_offset(at), IMAGE_VARIABLE_SIZE});
}

static void put_build_id(byte_buffer *file, const struct image *image)
{
    uint8_t id[IMAGE_BUILD_ID_SIZE];
    image_build_id(image, id);
    PUT(file, Elf64_Nhdr, {sizeof ELF_NOTE_GNU, sizeof id, NT_GNU_BUILD_ID});
    put_string(file, ELF_NOTE_GNU);
    put_bytes(file, id, sizeof id);
    put_padding(file, sizeof(uint64_t));
}

static void fill_headers(byte_buffer *file, const struct image *image)
{
    const uint64_t base = image->link_address;
    const struct {
        Elf64_Ehdr file;
        Elf64_Phdr segment;
    } headers = {
        {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
                     __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? ELFDATA2MSB : ELFDATA2LSB, EV_CURRENT},
         .e_type = base ? ET_EXEC : ET_DYN,
         .e_machine = EM_X86_64,
         .e_version = EV_CURRENT,
         .e_phoff = sizeof(Elf64_Ehdr),
         .e_shoff = file->count - SECTIONS * sizeof(Elf64_Shdr),
         .e_ehsize = sizeof(Elf64_Ehdr),
         .e_phentsize = sizeof(Elf64_Phdr),
         .e_phnum = 1,
         .e_shentsize = sizeof(Elf64_Shdr),
         .e_shnum = SECTIONS,
         .e_shstrndx = NAMES},
        {PT_LOAD, PF_R | PF_X, 0, base, base, image_end(image), image_end(image), PAGE},
    };
    memcpy(file->items, &headers, sizeof headers);
}

void image_put(byte_buffer *file, const struct image *image)
{
    AUTO_BUFFER byte_buffer names = {0};
    put_string(&names, "");
    const uint64_t base = image->link_address;
    const uint64_t text = base ? 0 : function_offset(image, 0);
    const uint64_t data_size = image->variables.by_id.count * IMAGE_VARIABLE_SIZE;
    const uint64_t data = text - data_size;
    const uint64_t note = image_end(image);
    put_zeros(file, note);
    if (base)
        put_build_id(file, image);
    const uint64_t symbols = file->count;
    put_symbols(file, &names, image);
    const uint64_t end = file->count;

    Elf64_Shdr sections[SECTIONS] = {
        [TEXT] = {0, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, base + text, text, note - text, 0, 0, 1, 0},
        [DATA] = {0, SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, base + data, data, data_size, 0, 0, 1, 0},
        [NOTE] = {0, SHT_NOTE, 0, 0, note, base ? sizeof(Elf64_Nhdr) + sizeof ELF_NOTE_GNU + IMAGE_BUILD_ID_SIZE : 0, 0,
                  0, 4, 0},
        [SYMBOLS] = {0, SHT_SYMTAB, 0, 0, symbols, end - symbols, NAMES, 1, 8, sizeof(Elf64_Sym)},
        [NAMES] = {0, SHT_STRTAB, 0, 0, end, 0, 0, 0, 1, 0},
    };
    static const char *const section_names[] = {"", ".text", ".data", ".note.gnu.build-id", ".symtab", ".strtab"};
    for (size_t at = TEXT; at < SECTIONS; at++)
        sections[at].sh_name = add_name(&names, section_names[at]);
    sections[NAMES].sh_size = names.count;
    put_buffer(file, &names);
    put_padding(file, sizeof(uint64_t));
    put_bytes(file, sections, sizeof sections);
    fill_headers(file, image);
}

void image_free(struct image *image)
{
    strings_free(&image->functions);
    strings_free(&image->variables);
}
