#include "binary/elf_file.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "util/os/files.h"
#include "util/unpack.h"

enum { MAX_SEGMENTS = 1024, NOTE_ALIGNMENT = 4, SMALLEST_PAGE = 4 << 10, LARGEST_PAGE = 64 << 10 };
/* libelf allocates by these, and a file with holes can claim any size. */
enum { MAX_SECTIONS = 1 << 22, MAX_TABLE_SIZE = 3 << 29 };

static struct cursor note_part(struct cursor *notes, uint32_t size)
{
    const struct cursor part = cursor_part(notes, size);
    cursor_bytes(notes, MIN(-(size_t)size % NOTE_ALIGNMENT, notes->left));
    return part;
}

struct build_id build_id_in_notes(struct cursor notes)
{
    struct build_id id = {0};
    while (notes.left > 0 && id.size == 0) {
        const uint32_t owner_size = cursor_u32(&notes);
        const uint32_t size = cursor_u32(&notes);
        const uint32_t type = cursor_u32(&notes);
        struct cursor owner = note_part(&notes, owner_size);
        struct cursor value = note_part(&notes, size);
        if (!notes.overran && type == NT_GNU_BUILD_ID && strcmp(cursor_string(&owner), ELF_NOTE_GNU) == 0) {
            id.size = (uint8_t)MIN(size, (uint32_t)BUILD_ID_CAPACITY);
            cursor_copy(&value, id.bytes, id.size);
        }
    }
    return id;
}

struct build_id_text build_id_text(const struct build_id *id)
{
    struct build_id_text text = {{0}};
    for (size_t at = 0; at < MIN(id->size, BUILD_ID_CAPACITY); at++)
        snprintf(text.digits + 2 * at, sizeof text.digits - 2 * at, "%02x", id->bytes[at]);
    return text;
}

/* libelf gives the same result for a damaged file as for a lack of memory. Clear errno before calling it. */
static bool succeeded(bool result)
{
    if (!result && errno == ENOMEM)
        out_of_memory();
    return result;
}

size_t elf_file_section_count(const struct elf_file *file)
{
    return file->sections.count;
}

struct section elf_file_section_at(const struct elf_file *file, size_t index)
{
    return index < file->sections.count ? file->sections.items[index] : (struct section){.name = ""};
}

Elf_Data *elf_file_data(const struct elf_file *file, const struct section *section)
{
    if (section->header.sh_size > MAX_TABLE_SIZE)
        return NULL;
    errno = 0;
    Elf_Data *data = elf_getdata(elf_getscn(file->elf, section->index), NULL);
    return succeeded(data) ? data : NULL;
}

static struct section find_section(const struct elf_file *file, const char *name, uint32_t type)
{
    for (size_t index = 1, count = elf_file_section_count(file); index < count; index++) {
        const struct section section = elf_file_section_at(file, index);
        if (name ? section.header.sh_type != SHT_NOBITS && strcmp(section.name, name) == 0
                 : section.header.sh_type == type)
            return section;
    }
    return (struct section){.name = ""};
}

struct section elf_file_section(const struct elf_file *file, const char *name)
{
    return find_section(file, name, SHT_NULL);
}

struct section elf_file_section_of_type(const struct elf_file *file, uint32_t type)
{
    return find_section(file, NULL, type);
}

static struct cursor part_of(const struct elf_file *file, uint64_t offset, uint64_t size)
{
    return cursor_at(file->image, offset, size, elf_file_is_swapped(file));
}

struct bytes elf_file_contents(const struct elf_file *file, const struct section *section)
{
    if (!section->index || section->header.sh_type == SHT_NOBITS)
        return (struct bytes){0};
    const struct cursor in = part_of(file, section->header.sh_offset, section->header.sh_size);
    return (struct bytes){in.at, in.left};
}

static void look_for_build_id(struct elf_file *file, uint64_t offset, uint64_t size)
{
    enum { MAX_NOTES_SIZE = 1 << 16 };
    if (file->build_id.size == 0)
        file->build_id = build_id_in_notes(part_of(file, offset, MIN(size, (uint64_t)MAX_NOTES_SIZE)));
}

static void list_sections(struct elf_file *file)
{
    size_t count = 0;
    size_t names_index = 0;
    elf_getshdrnum(file->elf, &count);
    elf_getshdrstrndx(file->elf, &names_index);
    ARRAY_RESERVE(&file->sections, count);
    GElf_Shdr header;
    errno = 0;
    for (size_t index = 0; index < count && succeeded(gelf_getshdr(elf_getscn(file->elf, index), &header)); index++)
        *ARRAY_PUSH(&file->sections) = (struct section){index, "", header};
    const struct section names = elf_file_section_at(file, names_index);
    const struct bytes text = elf_file_contents(file, &names);
    const uint8_t *last_nul = text.size ? memrchr(text.data, 0, text.size) : NULL;
    for (size_t index = 0; last_nul && index < file->sections.count; index++) {
        struct section *section = &file->sections.items[index];
        if (section->header.sh_name < (size_t)(last_nul - text.data))
            section->name = (const char *)text.data + section->header.sh_name;
    }
    const GElf_Ehdr *whole = &file->header;
    file->is_cut_short =
        part_of(file, whole->e_shoff, (uint64_t)whole->e_shnum * whole->e_shentsize).overran && whole->e_shnum > 0;
}

static void read_sections(struct elf_file *file)
{
    list_sections(file);
    bool has_code = false;
    bool lost_code = false;
    for (size_t index = 1, count = elf_file_section_count(file); index < count; index++) {
        const GElf_Shdr header = elf_file_section_at(file, index).header;
        if (header.sh_type == SHT_NOTE)
            look_for_build_id(file, header.sh_offset, header.sh_size);
        if (header.sh_flags & SHF_EXECINSTR && header.sh_size > 0)
            *(header.sh_type == SHT_NOBITS ? &lost_code : &has_code) = true;
    }
    file->has_code = has_code || !lost_code;
}

/* objcopy empties a debug file's segments. Linkers put each at the first offset that is aligned like its address. */
static void restore_segment(struct segment *segment, uint64_t free_offset, uint64_t alignment)
{
    segment->offset = free_offset + (segment->address - free_offset) % MAX(alignment, 1);
    segment->file_size = segment->memory_size;
}

static void read_segments(struct elf_file *file)
{
    size_t count;
    if (elf_getphdrnum(file->elf, &count) != 0)
        return;
    GElf_Phdr header;
    uint64_t free_offset = 0;
    count = MIN(count, (size_t)MAX_SEGMENTS);
    errno = 0;
    for (int at = 0; at < (int)count && succeeded(gelf_getphdr(file->elf, at, &header)); at++) {
        if (header.p_type == PT_NOTE)
            look_for_build_id(file, header.p_offset, header.p_filesz);
        if (header.p_type == PT_GNU_EH_FRAME)
            file->eh_frame_header = header.p_vaddr;
        if (header.p_type != PT_LOAD)
            continue;
        struct segment segment = {header.p_vaddr, MAX(header.p_memsz, header.p_filesz), header.p_offset,
                                  header.p_filesz, header.p_flags & PF_X};
        if (!file->has_code && header.p_filesz < header.p_memsz)
            restore_segment(&segment, free_offset, header.p_align);
        free_offset = segment.offset + segment.file_size;
        *ARRAY_PUSH(&file->segments) = segment;
    }
}

/* Before Linux 6.0, the images of `perf inject --jit` have no program headers. */
static void assume_text_segment(struct elf_file *file)
{
    const struct section text = elf_file_section(file, ".text");
    if (text.index && file->header.e_type != ET_REL)
        *ARRAY_PUSH(&file->segments) = (struct segment){text.header.sh_addr, text.header.sh_size, text.header.sh_offset,
                                                        text.header.sh_size, true};
}

static void tell_libelf_our_version(void)
{
    elf_version(EV_CURRENT);
}

/* A count that the header has no room for is the size of the first section. */
static bool has_too_many_sections(struct bytes image)
{
    const bool is_64_bit = image.data[EI_CLASS] == ELFCLASS64;
    const bool swapped = (image.data[EI_DATA] == ELFDATA2MSB) != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    struct cursor count = cursor_at(image, is_64_bit ? offsetof(Elf64_Ehdr, e_shnum) : offsetof(Elf32_Ehdr, e_shnum),
                                    sizeof(Elf32_Half), swapped);
    struct cursor in = cursor_at(image, is_64_bit ? offsetof(Elf64_Ehdr, e_shoff) : offsetof(Elf32_Ehdr, e_shoff),
                                 sizeof(Elf64_Off), swapped);
    const uint64_t first = is_64_bit ? cursor_u64(&in) : cursor_u32(&in);
    if (cursor_u16(&count) || !first)
        return false;
    in = cursor_at(image, first + (is_64_bit ? offsetof(Elf64_Shdr, sh_size) : offsetof(Elf32_Shdr, sh_size)),
                   sizeof(Elf64_Xword), swapped);
    return (is_64_bit ? cursor_u64(&in) : cursor_u32(&in)) > MAX_SECTIONS;
}

Elf *elf_over(struct bytes image)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, tell_libelf_our_version);
    if (image.size < EI_NIDENT || memcmp(image.data, ELFMAG, SELFMAG) != 0 || has_too_many_sections(image))
        return NULL;
    errno = 0;
    Elf *elf = elf_memory((char *)image.data, image.size);
    return succeeded(elf) ? elf : NULL;
}

/* It takes over the bytes, which are `memory` or else mapped. The image begins `offset` bytes into them. */
static struct elf_file *examine(const char *path, struct bytes bytes, void *memory, uint64_t offset)
{
    const struct bytes image = {offset ? bytes.data + offset : bytes.data, bytes.size - offset};
    struct elf_file *file = NEW(struct elf_file);
    *file = (struct elf_file){
        .path = must_copy(path), .elf = elf_over(image), .image = image, .memory = memory, .offset_in_archive = offset};
    if (!file->elf || elf_kind(file->elf) != ELF_K_ELF || !gelf_getehdr(file->elf, &file->header)) {
        elf_file_close(file);
        errno = ENOEXEC;
        return NULL;
    }
    read_sections(file);
    read_segments(file);
    if (file->segments.count == 0)
        assume_text_segment(file);
    file->watch = memory ? NULL : watch_of(bytes);
    watch_identify(file->watch, (struct bytes){file->build_id.bytes, file->build_id.size});
    return file;
}

static bool has_code_in_page(struct bytes image, uint64_t offset)
{
    Elf *elf = elf_over(image);
    GElf_Phdr header;
    bool found = false;
    for (int at = 0; elf && !found && at < MAX_SEGMENTS && gelf_getphdr(elf, at, &header); at++)
        found = header.p_type == PT_LOAD && header.p_flags & PF_X && offset < header.p_offset + header.p_filesz &&
                offset + LARGEST_PAGE > header.p_offset;
    elf_end(elf);
    return found;
}

/* A library can be mapped only if it is stored plain and starts a page, so its header tells where it is without the
 * archive's directory. 0 if there is none. */
static uint64_t find_in_archive(struct bytes archive, uint64_t code_offset)
{
    static const char zip_magic[] = {'P', 'K', 3, 4};
    if (code_offset < SMALLEST_PAGE || code_offset >= archive.size ||
        memcmp(archive.data, zip_magic, sizeof zip_magic) != 0)
        return 0;
    uint64_t start = code_offset - code_offset % SMALLEST_PAGE;
    while (start && !has_code_in_page((struct bytes){archive.data + start, archive.size - start}, code_offset - start))
        start -= SMALLEST_PAGE;
    return start;
}

/* A small file costs no more to copy than to map, and then cannot change. Those of /proc and /sys have no blocks. */
static void *copy_if_small(int descriptor, const struct stat *status)
{
    enum { SMALL_FILE = 64 << 10 };
    if (status->st_size == 0 || status->st_size > SMALL_FILE || status->st_blocks == 0)
        return NULL;
    void *memory = must_resize(NULL, (size_t)status->st_size, 1);
    if (pread(descriptor, memory, (size_t)status->st_size, 0) == status->st_size)
        return memory;
    free(memory);
    return NULL;
}

struct elf_file *elf_file_open(const char *path)
{
    return elf_file_open_mapped(path, 0);
}

struct elf_file *elf_file_open_mapped(const char *path, uint64_t code_offset)
{
    const int descriptor = open_regular_file(path);
    if (descriptor < 0)
        return NULL;
    struct stat status;
    const bool has_status = fstat(descriptor, &status) == 0;
    void *memory = has_status ? copy_if_small(descriptor, &status) : NULL;
    struct bytes image = {memory, memory ? (size_t)status.st_size : 0};
    const bool mapped = memory || (has_status && map_descriptor(descriptor, &image));
    const int cause = errno;
    close(descriptor);
    if (!mapped) {
        /* Files in /proc and /sys, whose reading may block or have effects, have no size or cannot be mapped. */
        errno = cause == ENODEV ? ENOEXEC : cause;
        return NULL;
    }
    struct elf_file *file = examine(path, image, memory, find_in_archive(image, code_offset));
    if (file)
        file->status = status;
    return file;
}

struct elf_file *elf_file_in_memory(const char *label, void *memory, size_t size)
{
    return examine(label, (struct bytes){memory, memory ? size : 0}, memory, 0);
}

struct elf_file *elf_file_open_packed(const char *path)
{
    struct elf_file *file = elf_file_open(path);
    if (file || errno != ENOEXEC)
        return file;
    struct bytes packed;
    struct stat status;
    if (stat(path, &status) != 0 || !map_regular_file(path, &packed))
        return NULL;
    size_t size = 0;
    void *memory = unpack(packed, &size);
    unmap_file(&packed);
    file = elf_file_in_memory(path, memory, size);
    if (file)
        file->status = status;
    return file;
}

void elf_file_close(struct elf_file *file)
{
    if (!file)
        return;
    elf_end(file->elf);
    if (file->offset_in_archive)
        file->image =
            (struct bytes){file->image.data - file->offset_in_archive, file->image.size + file->offset_in_archive};
    if (!file->memory)
        unmap_file(&file->image);
    free(file->sections.items);
    free(file->segments.items);
    free(file->memory);
    free(file->path);
    free(file);
}

bool elf_file_address_of(const struct elf_file *file, uint64_t offset, uint64_t *address)
{
    for (size_t at = 0; at < file->segments.count; at++) {
        const struct segment *segment = &file->segments.items[at];
        if (offset >= segment->offset && offset - segment->offset < segment->file_size) {
            *address = offset - segment->offset + segment->address;
            return true;
        }
    }
    return false;
}

static const struct segment *segment_at(const struct elf_file *file, uint64_t address)
{
    for (size_t at = 0; at < file->segments.count; at++) {
        const struct segment *segment = &file->segments.items[at];
        if (address >= segment->address && address - segment->address < segment->memory_size)
            return segment;
    }
    return NULL;
}

bool elf_file_offset_of(const struct elf_file *file, uint64_t address, uint64_t *offset)
{
    const struct segment *segment = segment_at(file, address);
    if (segment)
        *offset = address - segment->address + segment->offset;
    return segment != NULL;
}

struct bytes elf_file_bytes_at(const struct elf_file *file, uint64_t address)
{
    const struct segment *segment = file->has_code ? segment_at(file, address) : NULL;
    if (!segment)
        return (struct bytes){0};
    struct cursor in = part_of(file, segment->offset, segment->file_size);
    cursor_bytes(&in, address - segment->address);
    return (struct bytes){in.left ? in.at : NULL, in.left};
}

/* In a debug file it has no contents. */
static const GElf_Shdr *text_header(const struct elf_file *file)
{
    for (size_t index = 1; file->header.e_type != ET_REL && index < file->sections.count; index++) {
        if (strcmp(file->sections.items[index].name, ".text") == 0)
            return &file->sections.items[index].header;
    }
    return NULL;
}

bool elf_file_has_same_code(const struct elf_file *file, const struct elf_file *other)
{
    const GElf_Shdr *text = text_header(file);
    const GElf_Shdr *others = text_header(other);
    return !text || !others || text->sh_size == others->sh_size;
}

uint64_t elf_file_displacement(const struct elf_file *file, const struct elf_file *debug_file)
{
    const GElf_Shdr *text = text_header(file);
    const GElf_Shdr *as_built = text_header(debug_file);
    return text && as_built ? text->sh_addr - as_built->sh_addr : 0;
}

struct section debug_section(const struct elf_file *file, const char *part)
{
    AUTO_FREE char *name = must_format(".debug_%s", part);
    AUTO_FREE char *packed_name = must_format(".zdebug_%s", part);
    const struct section section = elf_file_section(file, name);
    return section.index ? section : elf_file_section(file, packed_name);
}
