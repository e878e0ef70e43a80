#include "binary/dwarf/dwarf_file.h"

#include <errno.h>
#include <sys/mman.h>

#include "binary/binary_parts.h"
#include "binary/dwarf/elf_image.h"
#include "binary/dwarf/initial_length.h"
#include "binary/dwarf/paged_section.h"
#include "binary/dwarf/shared_file.h"
#include "util/sort.h"

/* ELFCOMPRESS_ZSTD, which older headers lack. */
enum { COMPRESSED_WITH_ZSTD = 2 };
/* The most that deflate and zstd can reach. Debug data shrinks about fourfold. */
enum { MAX_ZLIB_RATIO = 1032, MAX_ZSTD_RATIO = 32768 };

/* A smaller section is unpacked in a few milliseconds. */
enum { SMALLEST_PAGED_SIZE = 8 << 20 };
/* Of each unit, so much is always in memory: its header, and nearly always its first entry. */
enum { UNIT_HEAD_SIZE = 1024 };

/* The largest come first, since they are unpacked side by side. */
enum part { INFO, STR, RNGLISTS, RANGES, ABBREV, STR_OFFSETS, ADDR, ARANGES, LINE_STR, LINE, FRAME, PARTS };

static const char *const part_names[PARTS] = {
    ".debug_info", ".debug_str",     ".debug_rnglists", ".debug_ranges", ".debug_abbrev", ".debug_str_offsets",
    ".debug_addr", ".debug_aranges", ".debug_line_str", ".debug_line",   ".debug_frame"};

/* A section as the file has it. */
struct stored_section {
    struct bytes bytes;
    bool is_packed;
    enum packing packing;
    uint64_t plain_size;
};

struct dwarf_file {
    struct binary *binary;
    const struct elf_file *file;
    /* What libdw reads: the file itself, or `made`. */
    struct bytes image;
    struct bytes made;
    /* Where in `made` the line tables go. They are unpacked only if they are needed. libdw reads none of them, but
     * checks each unit's offset against their size. */
    uint8_t *room_for_lines;
    /* The plain bytes of each part that has been read. */
    struct bytes parts[PARTS];
    /* NULL for a part that is all in memory. Only the entries and the strings may be paged. */
    struct paged_section *paged[PARTS];
    /* Where the units start, if the entries are paged, and where the last of those ends. */
    ARRAY(uint64_t) unit_starts;
    uint64_t end_of_heads;
};

static bool is_packed(const struct section *section)
{
    return section->header.sh_flags & SHF_COMPRESSED || starts_with(section->name, ".zdebug");
}

/* False if its headers are damaged. */
static bool find_part(const struct elf_file *file, enum part part, struct stored_section *stored)
{
    const struct section section = debug_section(file, part_names[part] + strlen(".debug_"));
    const struct bytes bytes = elf_file_contents(file, &section);
    *stored = (struct stored_section){.bytes = bytes, .is_packed = is_packed(&section), .plain_size = bytes.size};
    if (!stored->is_packed)
        return bytes.size == section.header.sh_size;
    struct cursor in = cursor_over(bytes.data, bytes.size, elf_file_is_swapped(file));
    uint32_t method = ELFCOMPRESS_ZLIB;
    if (!(section.header.sh_flags & SHF_COMPRESSED)) {
        /* "ZLIB", and the size in big-endian order. */
        in.swapped = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
        cursor_u32(&in);
        stored->plain_size = cursor_u64(&in);
    } else if (file->header.e_ident[EI_CLASS] == ELFCLASS64) {
        method = cursor_u32(&in);
        cursor_u32(&in);
        stored->plain_size = cursor_u64(&in);
        cursor_u64(&in);
    } else {
        method = cursor_u32(&in);
        stored->plain_size = cursor_u32(&in);
        cursor_u32(&in);
    }
    stored->bytes = (struct bytes){in.at, in.left};
    stored->packing = method == COMPRESSED_WITH_ZSTD ? PACKED_WITH_ZSTD : PACKED_WITH_ZLIB;
    const uint64_t max_ratio = method == COMPRESSED_WITH_ZSTD ? MAX_ZSTD_RATIO : MAX_ZLIB_RATIO;
    return !in.overran && (method == ELFCOMPRESS_ZLIB || method == COMPRESSED_WITH_ZSTD) &&
           stored->plain_size / max_ratio <= in.left;
}

static char *damaged(const struct dwarf_file *file, enum part part)
{
    return must_format("%s of %s is damaged." DAMAGE_CURE, part_names[part], file->file->path);
}

/* Too little memory costs this file its debug data, and does not end the run. */
static uint8_t *make_room(struct dwarf_file *file, size_t size, char **failure)
{
    /* The kernel aligns a mapping for huge pages only if its size is a multiple of theirs. */
    enum { HUGE_PAGE = 2 << 20 };
    size += size > HUGE_PAGE ? -size % HUGE_PAGE : 0;
    uint8_t *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        *failure = must_format("there is no memory to unpack the %zu MB of debug data in %s.\nRaise the limit (ulimit "
                               "-d, ulimit -v), or unpack the file with objcopy --decompress-debug-sections.",
                               (size >> 20) + 1, file->file->path);
        return NULL;
    }
    /* Where all is written at once, page faults would take a third of that time. */
    madvise(memory, size, MADV_HUGEPAGE);
    binary_add_weight(file->binary, size);
    file->made = (struct bytes){memory, size};
    return memory;
}

struct unpacking {
    struct dwarf_file *file;
    enum part part;
    struct stored_section stored;
    uint8_t *to;
    bool succeeded;
};

static void place_part(struct unpacking *one, uint8_t *to)
{
    struct dwarf_file *file = one->file;
    const struct stored_section *stored = &one->stored;
    one->to = to;
    file->parts[one->part] = (struct bytes){to, stored->plain_size};
    if (one->part == LINE)
        file->room_for_lines = to;
    if (one->part <= STR && stored->is_packed && stored->plain_size >= SMALLEST_PAGED_SIZE)
        file->paged[one->part] = paged_section_open(
            (struct packed_section){stored->packing, stored->bytes, stored->plain_size, !file->file->memory}, to,
            debug_cache_entry(file->binary->binary_cache, file->file, part_names[one->part] + strlen(".debug_"), 0));
    if (file->paged[one->part])
        advise_pages(file->parts[one->part], MADV_NOHUGEPAGE);
}

static void unpack_part(void *all, size_t index)
{
    struct unpacking *one = (struct unpacking *)all + index;
    const struct stored_section *stored = &one->stored;
    struct paged_section *paged = one->file->paged[one->part];
    one->succeeded = true;
    /* libdw reads the last byte of the strings unasked. */
    if (paged)
        one->succeeded = paged_section_unpack(paged) && paged_section_load(paged, stored->plain_size - 1, 1);
    else if (one->part != LINE && stored->is_packed)
        one->succeeded = unpack_exactly(stored->packing, stored->bytes, one->to, stored->plain_size);
    else if (one->part != LINE)
        memcpy(one->to, stored->bytes.data, stored->plain_size);
}

/* libdw reads the header of each unit up to the one that it is asked for. */
bool dwarf_file_await_unit(struct dwarf_file *file, uint64_t offset)
{
    const struct bytes entries = file->parts[INFO];
    while (file->paged[INFO] && file->end_of_heads <= offset && file->end_of_heads < entries.size) {
        const uint64_t start = *ARRAY_PUSH(&file->unit_starts) = file->end_of_heads;
        if (!paged_section_load(file->paged[INFO], start, UNIT_HEAD_SIZE))
            return false;
        struct cursor in = cursor_at(entries, start, entries.size - start, elf_file_is_swapped(file->file));
        cursor_bytes(&in, cursor_initial_length(&in, &(bool){0}));
        file->end_of_heads = entries.size - in.left;
    }
    return true;
}

/* The first of the parts that could not be unpacked, or NULL. */
static const struct unpacking *first_failed(const struct unpacking *parts, size_t count)
{
    for (size_t at = 0; at < count; at++)
        if (!parts[at].succeeded)
            return &parts[at];
    return NULL;
}

struct overlap {
    struct unpacking *parts;
    size_t count;
    struct early_work early;
};

static void unpack_overlapping(void *argument, size_t role)
{
    const struct overlap *overlap = argument;
    struct unpacking *others = overlap->parts + 1;
    if (role == 0) {
        unpack_part(overlap->parts, 0);
        return;
    }
    background_share(others->file->binary->binary_cache->background, overlap->count - 1, unpack_part, others);
    if (!first_failed(others, overlap->count - 1) && paged_section_is_unpacking(others->file->paged[INFO]))
        overlap->early.run(overlap->early.context);
}

static bool make_image(struct dwarf_file *file, struct unpacking *parts, size_t count, struct early_work early,
                       char **failure)
{
    /* Waking another thread takes as long as unpacking this much. */
    enum { WORTH_SHARING = 256 << 10 };
    struct image_section sections[PARTS];
    for (size_t at = 0; at < count; at++)
        sections[at] = (struct image_section){.name = part_names[parts[at].part], .size = parts[at].stored.plain_size};
    const size_t size = elf_image_lay_out(sections, count);
    if (file->file->header.e_ident[EI_CLASS] != ELFCLASS64 && size > UINT32_MAX) {
        *failure = damaged(file, parts[0].part);
        return false;
    }
    uint8_t *image = make_room(file, size, failure);
    if (!image)
        return false;
    file->image = file->made;
    elf_image_write_headers(image, &file->file->header, sections, count);
    for (size_t at = 0; at < count; at++)
        place_part(&parts[at], image + sections[at].offset);
    struct background *background = file->binary->binary_cache->background;
    if (early.run && file->paged[INFO] && paged_section_is_unpacking(file->paged[INFO]))
        background_share(background, 2, unpack_overlapping, &(struct overlap){parts, count, early});
    else if (size >= WORTH_SHARING)
        background_share(background, count, unpack_part, parts);
    for (size_t at = 0; size < WORTH_SHARING && at < count; at++)
        unpack_part(parts, at);
    const struct unpacking *failed = first_failed(parts, count);
    if (!failed && dwarf_file_await_unit(file, UINT64_MAX))
        return true;
    *failure = damaged(file, failed ? failed->part : INFO);
    return false;
}

/* Whether libdw would only read the file's bytes: it would inflate no section, and seek no dwz file by itself. */
static bool serves_as_it_is(const struct elf_file *file, enum dwarf_job job)
{
    for (size_t index = 0; index < file->sections.count; index++) {
        if (is_packed(&file->sections.items[index]))
            return false;
    }
    return job != DWARF_FOR_ENTRIES || (debug_section(file, "info").index && !needs_shared_file(file));
}

bool dwarf_file_read(struct dwarf_file *file, enum dwarf_job job, struct early_work early, char **failure)
{
    struct unpacking parts[PARTS];
    size_t count = 0;
    const enum part first = job == DWARF_FOR_FRAMES ? FRAME : INFO;
    const enum part last = job == DWARF_FOR_FRAMES ? FRAME : LINE_STR;
    for (enum part part = first; part <= last; part++) {
        parts[count] = (struct unpacking){file, part};
        if (!find_part(file->file, part, &parts[count].stored)) {
            *failure = damaged(file, part);
            return false;
        }
        count += parts[count].stored.plain_size > 0;
    }
    if (job != DWARF_FOR_FRAMES) {
        /* A dwz file may have nothing but strings, which libdw refuses unless there is a byte of lines. */
        struct stored_section lines;
        const uint64_t size = find_part(file->file, LINE, &lines) ? lines.plain_size : 0;
        parts[count++] = (struct unpacking){file, LINE, .stored.plain_size = MAX(size, 1)};
    }
    if (!serves_as_it_is(file->file, job))
        return make_image(file, parts, count, early, failure);
    for (size_t at = 0; at < count; at++)
        file->parts[parts[at].part] = parts[at].stored.bytes;
    file->image = file->file->image;
    return true;
}

struct dwarf_file *dwarf_file_new(struct binary *binary, const struct elf_file *file)
{
    struct dwarf_file *made = NEW(struct dwarf_file);
    *made = (struct dwarf_file){.binary = binary, .file = file};
    return made;
}

struct dwarf_file *dwarf_file_open(struct binary *binary, const struct elf_file *file, enum dwarf_job job,
                                   char **failure)
{
    struct dwarf_file *opened = dwarf_file_new(binary, file);
    if (dwarf_file_read(opened, job, (struct early_work){0}, failure))
        return opened;
    dwarf_file_close(opened);
    return NULL;
}

void dwarf_file_close(struct dwarf_file *file)
{
    if (!file)
        return;
    for (enum part part = INFO; part < PARTS; part++)
        paged_section_close(file->paged[part]);
    free(file->unit_starts.items);
    if (file->made.data)
        munmap((void *)file->made.data, file->made.size);
    free(file);
}

struct bytes dwarf_file_frames(const struct dwarf_file *file)
{
    return file->parts[FRAME];
}

struct bytes dwarf_file_aranges(const struct dwarf_file *file)
{
    return file->parts[ARANGES];
}

size_t dwarf_file_entries_size(const struct dwarf_file *file)
{
    return file->parts[INFO].size;
}

/* Whether the bytes at a pointer belong to a paged part, and where in that. */
static bool is_in_paged(const struct dwarf_file *file, enum part part, const void *pointer, uint64_t *offset)
{
    if (!file || !file->paged[part])
        return false;
    *offset = (uintptr_t)pointer - (uintptr_t)file->parts[part].data;
    return *offset < file->parts[part].size;
}

bool dwarf_file_load_unit(const struct dwarf_file *file, const Dwarf_Die *entry)
{
    uint64_t offset;
    if (!is_in_paged(file, INFO, entry->addr, &offset))
        return true;
    const uint64_t *starts = file->unit_starts.items;
    const size_t next = count_up_to(starts, file->unit_starts.count, sizeof *starts, offset);
    const uint64_t end = next < file->unit_starts.count ? starts[next] : file->end_of_heads;
    return paged_section_load(file->paged[INFO], starts[next - 1], end - starts[next - 1]);
}

bool dwarf_file_is_lost(const struct dwarf_file *file)
{
    return file && (paged_section_is_lost(file->paged[INFO]) || paged_section_is_lost(file->paged[STR]));
}

bool dwarf_file_load_root(const struct dwarf_file *file, Dwarf_Die *root)
{
    Dwarf_Die child;
    return !file->paged[INFO] || (dwarf_child(root, &child) == 0 && dwarf_cuoffset(&child) < UNIT_HEAD_SIZE) ||
           dwarf_file_load_unit(file, root);
}

bool dwarf_file_load_string(const struct dwarf_file *file, const char *string)
{
    uint64_t offset;
    return !is_in_paged(file, STR, string, &offset) || paged_section_load_string(file->paged[STR], offset);
}

__attribute__((noreturn)) static void libdw_lacks_memory(void)
{
    out_of_memory();
}

Dwarf *dwarf_file_begin(const struct dwarf_file *file, char **failure)
{
    Elf *elf = elf_over(file->image);
    unchecked_allocations_begin();
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    unchecked_allocations_end();
    if (dwarf) {
        dwarf_new_oom_handler(dwarf, libdw_lacks_memory);
        return dwarf;
    }
    if (errno == ENOMEM)
        out_of_memory();
    *failure = must_format("the debug data of %s cannot be read (%s)." DAMAGE_CURE, file->file->path, dwarf_errmsg(-1));
    elf_end(elf);
    return NULL;
}

void dwarf_file_end(Dwarf *dwarf)
{
    Elf *elf = dwarf ? dwarf_getelf(dwarf) : NULL;
    dwarf_end(dwarf);
    elf_end(elf);
}

bool dwarf_file_lines(struct dwarf_file *file, struct line_sections *sections, char **failure)
{
    struct stored_section stored;
    if (!find_part(file->file, LINE, &stored) ||
        (stored.is_packed && !unpack_exactly(stored.packing, stored.bytes, file->room_for_lines, stored.plain_size))) {
        *failure = damaged(file, LINE);
        return false;
    }
    *sections = (struct line_sections){stored.is_packed ? (struct bytes){file->room_for_lines, stored.plain_size}
                                                        : stored.bytes,
                                       file->parts[LINE_STR], file->parts[STR], elf_file_is_swapped(file->file), file};
    return true;
}
