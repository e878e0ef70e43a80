#include "probes/code_file.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "binary/aliases.h"
#include "binary/binary_private.h"
#include "unwind/cfi.h"
#include "util/os/files.h"

static struct error *find_binary(struct code_file *file, const struct location *location, struct search *search)
{
    AUTO_FREE char *own_path = must_format("/proc/self/fd/%d", file->descriptor);
    search_at(search, "", own_path);
    free(search->failure);
    if (!search->found.code) {
        found_files_close(&search->found);
        return error_failed("cannot probe %s: it is not an ELF file with code.\n"
                            "Name the program or the library itself, not a script or a debug file.",
                            file->name);
    }
    search_elsewhere(search, location->root, location->name);
    if (*location->root)
        search_elsewhere(search, "", location->name);
    file->binary = binary_cache_intern(search->binary_cache, &search->found, BINARY_USER);
    file->elf = binary_layout(file->binary);
    file->is_go = elf_file_is_go(file->elf);
    const void *image = mmap(NULL, file->elf->image.size, PROT_READ, MAP_SHARED, file->descriptor, 0);
    if (image == MAP_FAILED)
        return error_failed("cannot probe %s: %s.", file->name, strerror(errno));
    file->image = image;
    return NULL;
}

/* A process gets a shadow stack only if all of its files allow one. */
static bool allows_shadow_stack(const struct elf_file *elf)
{
    const uint32_t header[] = {GNU_PROPERTY_X86_FEATURE_1_AND, sizeof(uint32_t)};
    const struct section section = elf_file_section(elf, ".note.gnu.property");
    const struct bytes notes = elf_file_contents(elf, &section);
    const uint8_t *property = notes.size ? memmem(notes.data, notes.size - 1, header, sizeof header) : NULL;
    return property && property[sizeof header] & GNU_PROPERTY_X86_FEATURE_1_SHSTK;
}

/* The kernel runs a probed instruction as the file has it, and so without what the loader has changed in it. */
static struct error *refuse_text_relocations(const struct code_file *file)
{
    const struct section section = elf_file_section_of_type(file->elf, SHT_DYNAMIC);
    Elf_Data *entries = section.index ? elf_file_data(file->elf, &section) : NULL;
    GElf_Dyn entry;
    for (int at = 0; entries && gelf_getdyn(entries, at, &entry); at++)
        if (entry.d_tag == DT_TEXTREL || (entry.d_tag == DT_FLAGS && entry.d_un.d_val & DF_TEXTREL))
            return error_failed("cannot probe %s: the loader changes its code, which a probe would undo.\n"
                                "Build it with -fPIC, so that it has no text relocations.",
                                file->name);
    return NULL;
}

static struct error *choose_decoder(struct code_file *file)
{
    const GElf_Ehdr *header = &file->elf->header;
    file->architecture = architecture_find(header->e_machine == EM_AARCH64 ? "aarch64" : "x86_64", ABI_64_BITS);
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != file->architecture->machine)
        return error_failed("%s is not a 64-bit program for x86-64 or arm64.\n"
                            "Place its probes with perf probe, and give latency their recording.",
                            file->name);
    if (header->e_machine == EM_AARCH64)
        return arm64_decoder_new(&file->decoder);
    file->decoder = x86_decoder_new((struct x86_traits){header->e_type == ET_EXEC, allows_shadow_stack(file->elf)});
    return NULL;
}

struct error *code_file_open(const struct location *location, struct binary_cache *binary_cache,
                             struct account *account, struct code_file **opened)
{
    const int descriptor = open_regular_file(location->path);
    if (descriptor < 0)
        return error_failed(
            "cannot probe %s: %s.\n%s", location->name, errno == EINVAL ? "it is not a regular file" : strerror(errno),
            errno == EACCES || errno == EPERM ? "Run as root." : "Give the path of a program or a library.");
    struct code_file *file = NEW(struct code_file);
    *file = (struct code_file){must_copy(location->name), descriptor};
    fstat(descriptor, &file->status);
    struct search search = {.binary_cache = binary_cache, .account = account};
    struct error *error = find_binary(file, location, &search) ?: refuse_text_relocations(file) ?: choose_decoder(file);
    if (error)
        code_file_close(file);
    else
        *opened = file;
    return error;
}

void code_file_close(struct code_file *file)
{
    if (file->decoder)
        file->decoder->free(file->decoder);
    if (file->image)
        munmap((void *)file->image, file->elf->image.size);
    binary_release(file->binary);
    close(file->descriptor);
    free(file->name);
    free(file);
}

static struct bytes code_at(const struct code_file *file, uint64_t address)
{
    const struct bytes code = elf_file_bytes_at(file->elf, address);
    return code.size ? (struct bytes){file->image + (code.data - file->elf->image.data), code.size} : code;
}

static bool decode_at(const struct code_file *file, uint64_t address, struct decoded *decoded)
{
    return file->decoder->decode(file->decoder, code_at(file, address), address, decoded);
}

static bool find_symbol(const struct code_file *file, uint64_t address, struct symbol_match *symbol)
{
    uint64_t offset;
    if (!elf_file_offset_of(file->elf, address, &offset) || !binary_find(file->binary, offset, symbol))
        return false;
    symbol->start += address - offset;
    return true;
}

static bool is_code(const struct code_file *file, uint64_t address)
{
    for (size_t at = 0; at < file->elf->sections.count; at++) {
        const GElf_Shdr *header = &file->elf->sections.items[at].header;
        if (header->sh_flags & SHF_ALLOC && !(header->sh_flags & SHF_TLS) &&
            address - header->sh_addr < header->sh_size)
            return header->sh_flags & SHF_EXECINSTR;
    }
    return false;
}

static bool has_size(const struct symbol_match *symbol)
{
    for (const struct symbol *alias = symbol->aliases; alias; alias = NEXT_ALIAS(alias))
        if (!alias->stretched)
            return true;
    return false;
}

bool code_file_find_body(const struct code_file *file, uint64_t address, struct body *body)
{
    struct symbol_match symbol;
    struct cfi_entry unwinding = {0};
    const bool has_symbol = find_symbol(file, address, &symbol);
    const bool has_unwinding = cfi_entry_in_binary(file->binary, address, &unwinding);
    if (!is_code(file, address) || !(has_symbol || has_unwinding))
        return false;
    const bool by_symbol = has_symbol && (has_size(&symbol) || !has_unwinding);
    const uint64_t start = by_symbol ? symbol.start : unwinding.start;
    const uint64_t size = by_symbol ? symbol.length : unwinding.size;
    const struct bytes code = code_at(file, start);
    /* After a recovered panic, Go's runtime jumps to a return of which the function knows nothing. */
    const bool has_hidden_entries = (has_unwinding && unwinding.has_handlers) || file->is_go ||
                                    (has_symbol && strstr(symbol.linkage_name, ".cold"));
    *body = (struct body){file->decoder, start, {code.data, size}, has_hidden_entries};
    return size <= code.size && body_has(body, address);
}

bool code_file_find_veneer(const struct code_file *file, uint64_t address, struct body *body)
{
    enum { LONGEST_VENEER = 16 };
    struct decoded decoded = {0};
    size_t size = 0;
    while (size < LONGEST_VENEER && decoded.control == CONTROL_ONWARD && decode_at(file, address + size, &decoded))
        size += decoded.size;
    *body = (struct body){file->decoder, address, {code_at(file, address).data, size}};
    return is_code(file, address) && decoded.control == CONTROL_JUMP;
}

bool code_file_may_start_at(const struct code_file *file, uint64_t address)
{
    struct cfi_entry unwinding;
    if (!cfi_entry_in_binary(file->binary, address, &unwinding))
        return true;
    struct decoded decoded;
    uint64_t at = unwinding.start;
    while (at < address && decode_at(file, at, &decoded))
        at += decoded.size;
    return at == address;
}

enum frame_state code_file_frame_at(const struct code_file *file, uint64_t address)
{
    const struct architecture *architecture = file->architecture;
    struct arena expressions = {0};
    struct rule rule;
    const bool is_known = cfi_rule_in_binary(file->binary, architecture, address, &expressions, &rule);
    const bool is_empty = is_known && !(rule.computations && rule.computations->cfa.size) &&
                          rule.cfa_register == architecture->stack_pointer &&
                          rule.cfa_offset == (has_link_register(architecture) ? 0 : architecture->word_size);
    arena_free(&expressions);
    return is_empty ? FRAME_EMPTY : is_known ? FRAME_IN_USE : FRAME_UNKNOWN;
}

uint64_t code_file_skip_padding(const struct code_file *file, uint64_t address)
{
    for (struct decoded decoded; decode_at(file, address, &decoded) && decoded.is_padding;)
        address += decoded.size;
    return address;
}

bool code_file_is_folded_at(const struct code_file *file, uint64_t address)
{
    struct symbol_match symbol;
    return find_symbol(file, address, &symbol) && symbol.folding == FOLDED_FUNCTIONS;
}

char *code_file_name_at(const struct code_file *file, uint64_t address)
{
    struct symbol_match symbol;
    return find_symbol(file, address, &symbol) ? must_copy(symbol.name)
                                               : must_format("a nameless function at 0x%" PRIx64, address);
}

char *code_file_import_at(const struct code_file *file, uint64_t address)
{
    struct symbol_match symbol;
    return find_symbol(file, address, &symbol) && symbol.aliases && symbol.aliases->is_plt_entry
               ? without_version(symbol.linkage_name)
               : NULL;
}
