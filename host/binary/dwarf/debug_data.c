/* libdw would inflate every section at once, with zlib alone, and would open whatever path the data names. So it gets
 * an ELF handle of its own, in which the sections that it does not need are hidden and the rest are inflated. */
#include "binary/dwarf/debug_data.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <gelf.h>
#include <libdeflate.h>
#include <unistd.h>
#include <zstd.h>

#include "util/os/files.h"

/* ELFCOMPRESS_ZSTD, which older headers lack. */
enum { COMPRESSED_WITH_ZSTD = 2 };
/* The most that deflate can reach. Debug data shrinks about fourfold. */
enum { MAX_COMPRESSION_RATIO = 1032 };

#define DEBUG_FOLDER "/usr/lib/debug/"

struct packed_section {
    struct bytes packed;
    uint32_t method;
    void *room;
    size_t size;
};

struct debug_data {
    /* The real folder of the file, from which libdw seeks .dwo files. */
    char *folder;
    /* -1 when the binary owns it. */
    int own_descriptor;
    Elf *elf;
    Dwarf *dwarf;
    ARRAY(void *) buffers;
    struct packed_section lines;
    /* The file into which dwz moved what several programs share, and the section that names it. */
    struct debug_data *shared;
    struct bytes shared_link;
};

static bool job_needs(enum debug_job job, const char *part)
{
    static const char *const source_parts[] = {"info",     "abbrev", "str",     "str_offsets", "addr",
                                               "rnglists", "ranges", "aranges", "line",        "line_str"};
    for (size_t at = 0; job == DEBUG_SOURCE && at < LENGTH_OF(source_parts); at++)
        if (strcmp(part, source_parts[at]) == 0)
            return true;
    return job == DEBUG_FRAMES && strcmp(part, "frame") == 0;
}

static bool inflate_section(const struct packed_section *section)
{
    if (section->method == COMPRESSED_WITH_ZSTD)
        return ZSTD_decompress(section->room, section->size, section->packed.data, section->packed.size) ==
               section->size;
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    const bool done = inflater && section->method == ELFCOMPRESS_ZLIB &&
                      libdeflate_zlib_decompress(inflater, section->packed.data, section->packed.size, section->room,
                                                 section->size, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return done;
}

/* Puts the plain bytes in the place of a compressed section's. */
static bool unpack(struct debug_data *data, Elf_Scn *section, bool is_lines)
{
    GElf_Chdr header;
    Elf_Data *content = elf_getdata(section, NULL);
    const size_t header_size = gelf_fsize(data->elf, ELF_T_CHDR, 1, EV_CURRENT);
    if (!content || content->d_size < header_size || !gelf_getchdr(section, &header) ||
        header.ch_size / MAX_COMPRESSION_RATIO > content->d_size)
        return false;
    /* Too little memory costs this file its inlines, and does not end the run. */
    const struct packed_section packed = {
        {(const uint8_t *)content->d_buf + header_size, content->d_size - header_size},
        header.ch_type,
        calloc(header.ch_size + 1, 1),
        header.ch_size};
    if (!packed.room)
        return false;
    *ARRAY_PUSH(&data->buffers) = packed.room;
    if (is_lines && !data->lines.room)
        data->lines = packed;
    else if (!inflate_section(&packed))
        return false;
    content->d_buf = packed.room;
    content->d_size = packed.size;
    content->d_type = ELF_T_BYTE;
    return true;
}

/* Whether libdw may see the section. */
static bool prepare_section(struct debug_data *data, enum debug_job job, Elf_Scn *section, const GElf_Shdr *header,
                            const char *name)
{
    if (strcmp(name, ".gnu_debugaltlink") == 0) {
        const Elf_Data *link = elf_getdata(section, NULL);
        if (link && link->d_buf)
            data->shared_link = (struct bytes){link->d_buf, link->d_size};
        return false;
    }
    if (!starts_with(name, ".debug_") && !starts_with(name, ".zdebug_"))
        return true;
    const char *part = strchr(name, '_') + 1;
    return job_needs(job, part) &&
           (!(header->sh_flags & SHF_COMPRESSED) || unpack(data, section, strcmp(part, "line") == 0));
}

static bool prepare_sections(struct debug_data *data, enum debug_job job)
{
    size_t names;
    if (elf_getshdrstrndx(data->elf, &names) != 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(data->elf, section));) {
        GElf_Shdr header;
        const char *name = gelf_getshdr(section, &header) ? elf_strptr(data->elf, names, header.sh_name) : NULL;
        if (!name || header.sh_type == SHT_NOBITS || !strstr(name, "debug"))
            continue;
        if (!prepare_section(data, job, section, &header, name))
            header.sh_type = SHT_NOBITS;
        header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
        if (!gelf_update_shdr(section, &header))
            return false;
    }
    return true;
}

static struct debug_data *open_descriptor(int descriptor, bool owned, const char *path, enum debug_job job)
{
    struct debug_data *data = NEW(struct debug_data);
    AUTO_FREE char *real_path = realpath(path, NULL);
    data->folder = folder_name(real_path ? real_path : path);
    data->own_descriptor = owned ? descriptor : -1;
    /* With this command libelf works on a copy of the section headers. */
    data->elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (data->elf && prepare_sections(data, job))
        data->dwarf = dwarf_begin_elf(data->elf, DWARF_C_READ, NULL);
    if (data->dwarf)
        return data;
    debug_data_close(data);
    return NULL;
}

static struct debug_data *open_shared_at(const char *path, struct bytes build_id)
{
    const int descriptor = open_regular_file(path);
    struct debug_data *shared = descriptor < 0 ? NULL : open_descriptor(descriptor, true, path, DEBUG_SOURCE);
    const void *found;
    if (shared && dwelf_elf_gnu_build_id(shared->elf, &found) == (ssize_t)build_id.size &&
        memcmp(found, build_id.data, build_id.size) == 0)
        return shared;
    debug_data_close(shared);
    return NULL;
}

static struct debug_data *open_shared(const struct debug_data *data)
{
    struct cursor in = cursor_over(data->shared_link.data, data->shared_link.size, false);
    const char *name = cursor_string(&in);
    const struct bytes build_id = {in.at, in.left};
    if (build_id.size < 2 || build_id.size > BUILD_ID_CAPACITY)
        return NULL;
    /* A debug file under another root, as with --symfs, has its shared file under that root. */
    const char *below_root = strstr(data->folder, DEBUG_FOLDER);
    const int root_length = below_root ? (int)(below_root - data->folder) : 0;
    char *by_id = must_format("%.*s" DEBUG_FOLDER ".build-id/%02x/", root_length, data->folder, build_id.data[0]);
    for (size_t at = 1; at < build_id.size; at++)
        append_format(&by_id, "%02x", build_id.data[at]);
    append_format(&by_id, ".debug");
    char *paths[] = {name[0] == '/' ? must_format("%.*s%s", root_length, data->folder, name)
                                    : must_format("%s/%s", data->folder, name),
                     by_id, must_format("%s/%s", data->folder, base_name(name))};
    struct debug_data *shared = NULL;
    for (size_t at = 0; at < LENGTH_OF(paths); at++) {
        if (!shared)
            shared = open_shared_at(paths[at], build_id);
        free(paths[at]);
    }
    return shared;
}

struct debug_data *debug_data_open(struct binary *binary, enum debug_job job)
{
    /* A kernel module's debug data means nothing until it is relocated. */
    GElf_Ehdr header;
    if (!gelf_getehdr(binary_debug_elf(binary), &header) || header.e_type == ET_REL ||
        binary_debug_descriptor(binary) < 0)
        return NULL;
    struct debug_data *data = open_descriptor(binary_debug_descriptor(binary), false, binary_debug_path(binary), job);
    if (data && job == DEBUG_SOURCE && (data->shared = open_shared(data)))
        dwarf_setalt(data->dwarf, data->shared->dwarf);
    return data;
}

void debug_data_close(struct debug_data *data)
{
    if (!data)
        return;
    dwarf_end(data->dwarf);
    elf_end(data->elf);
    debug_data_close(data->shared);
    if (data->own_descriptor >= 0)
        close(data->own_descriptor);
    for (size_t at = 0; at < data->buffers.count; at++)
        free(data->buffers.items[at]);
    free(data->buffers.items);
    free(data->folder);
    free(data);
}

Dwarf *debug_data_dwarf(const struct debug_data *data)
{
    return data->dwarf;
}

void debug_data_load_lines(struct debug_data *data)
{
    if (data->lines.room && !inflate_section(&data->lines))
        memset(data->lines.room, 0, data->lines.size);
    data->lines.room = NULL;
}

/* Whether the path leads to a FIFO or a device, on which libdw would hang. */
static bool is_special_file(const char *folder, const char *subfolder, const char *name)
{
    AUTO_FREE char *path = name[0] == '/'        ? must_copy(name)
                           : subfolder[0] == '/' ? must_format("%s/%s", subfolder, name)
                                                 : must_format("%s/%s/%s", folder, subfolder, name);
    const int descriptor = open_regular_file(path);
    if (descriptor >= 0)
        close(descriptor);
    return descriptor < 0 && errno == EINVAL;
}

Dwarf_Die debug_data_full_unit(const struct debug_data *data, Dwarf_Die *unit)
{
    Dwarf_Attribute attribute;
    const char *name = dwarf_formstring(dwarf_attr(unit, DW_AT_dwo_name, &attribute));
    if (!name)
        name = dwarf_formstring(dwarf_attr(unit, DW_AT_GNU_dwo_name, &attribute));
    if (!name)
        return *unit;
    const char *built_in = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    Dwarf_Die split = {0};
    if (is_special_file(data->folder, ".", name) || (built_in && is_special_file(data->folder, built_in, name)) ||
        dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL) != 0 || !split.addr)
        return *unit;
    return split;
}
