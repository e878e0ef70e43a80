#include "binary/elf_file.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "util/os/files.h"
#include "util/unpack.h"

enum { MAX_SEGMENTS = 1024, NOTE_ALIGNMENT = 4 };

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

size_t elf_file_section_count(const struct elf_file *file)
{
    size_t count;
    return elf_getshdrnum(file->elf, &count) == 0 ? count : 0;
}

struct section elf_file_section_at(const struct elf_file *file, size_t index)
{
    struct section section = {.index = index};
    if (!gelf_getshdr(elf_getscn(file->elf, index), &section.header))
        return (struct section){.name = ""};
    size_t names;
    GElf_Shdr names_header;
    /* libelf would inflate a compressed string table to any size. */
    if (elf_getshdrstrndx(file->elf, &names) == 0 && gelf_getshdr(elf_getscn(file->elf, names), &names_header) &&
        !(names_header.sh_flags & SHF_COMPRESSED))
        section.name = elf_strptr(file->elf, names, section.header.sh_name);
    section.name = section.name ? section.name : "";
    return section;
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

static void read_sections(struct elf_file *file)
{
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
    for (int at = 0; at < (int)MIN(count, (size_t)MAX_SEGMENTS) && gelf_getphdr(file->elf, at, &header); at++) {
        if (header.p_type == PT_NOTE)
            look_for_build_id(file, header.p_offset, header.p_filesz);
        if (header.p_type != PT_LOAD)
            continue;
        struct segment segment = {header.p_vaddr, MAX(header.p_memsz, header.p_filesz), header.p_offset,
                                  header.p_filesz};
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
        *ARRAY_PUSH(&file->segments) =
            (struct segment){text.header.sh_addr, text.header.sh_size, text.header.sh_offset, text.header.sh_size};
}

static void tell_libelf_our_version(void)
{
    elf_version(EV_CURRENT);
}

static struct elf_file *blank_file(const char *path)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, tell_libelf_our_version);
    struct elf_file *file = NEW(struct elf_file);
    file->path = must_copy(path);
    file->descriptor = -1;
    return file;
}

static struct elf_file *examined(struct elf_file *file)
{
    if (!file->elf || elf_kind(file->elf) != ELF_K_ELF || !gelf_getehdr(file->elf, &file->header)) {
        elf_file_close(file);
        errno = ENOEXEC;
        return NULL;
    }
    file->image.data = (const uint8_t *)elf_rawfile(file->elf, &file->image.size);
    read_sections(file);
    read_segments(file);
    if (file->segments.count == 0)
        assume_text_segment(file);
    return file;
}

static struct elf_file *open_with_descriptor(const char *path)
{
    const int descriptor = open_regular_file(path);
    if (descriptor < 0)
        return NULL;
    struct elf_file *file = blank_file(path);
    file->descriptor = descriptor;
    /* Files in /proc and /sys, whose reading may block or have effects, have no size or cannot be mapped. */
    struct bytes mapped;
    if (fstat(descriptor, &file->status) == 0 && map_descriptor(descriptor, &mapped) && mapped.data) {
        if (mapped.size > SELFMAG && memcmp(mapped.data, ELFMAG, SELFMAG) == 0)
            file->elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
        unmap_file(&mapped);
    }
    return examined(file);
}

void elf_file_drop_descriptor(struct elf_file *file)
{
    if (file && file->descriptor >= 0) {
        elf_cntl(file->elf, ELF_C_FDDONE);
        close(file->descriptor);
        file->descriptor = -1;
    }
}

struct elf_file *elf_file_open(const char *path)
{
    struct elf_file *file = open_with_descriptor(path);
    elf_file_drop_descriptor(file);
    return file;
}

struct elf_file *elf_file_in_memory(const char *label, void *memory, size_t size)
{
    struct elf_file *file = blank_file(label);
    file->memory = memory;
    file->elf = memory && size > SELFMAG && memcmp(memory, ELFMAG, SELFMAG) == 0 ? elf_memory(memory, size) : NULL;
    return examined(file);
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

struct elf_file *elf_file_reopen(const struct elf_file *file)
{
    if (file->memory) {
        void *copy = memcpy(must_resize(NULL, file->image.size, 1), file->memory, file->image.size);
        return elf_file_in_memory(file->path, copy, file->image.size);
    }
    struct elf_file *again = open_with_descriptor(file->path);
    if (again && again->image.size == file->image.size && build_id_equal(&again->build_id, &file->build_id) &&
        (file->build_id.size || again->status.st_mtime == file->status.st_mtime))
        return again;
    elf_file_close(again);
    return NULL;
}

void elf_file_close(struct elf_file *file)
{
    if (!file)
        return;
    elf_end(file->elf);
    if (file->descriptor >= 0)
        close(file->descriptor);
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
