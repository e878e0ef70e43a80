/* One ELF file, mapped or in memory: its build id, sections and segments. */
#ifndef PERFHOST_BINARY_ELF_FILE_H
#define PERFHOST_BINARY_ELF_FILE_H

#include <gelf.h>
#include <sys/stat.h>

#include "input/format.h"
#include "util/os/mapping.h"

struct segment {
    uint64_t address;
    uint64_t memory_size;
    uint64_t offset;
    uint64_t file_size;
    bool is_code;
};

struct section {
    /* 0 when there is no such section. */
    size_t index;
    const char *name;
    GElf_Shdr header;
};

/* Any thread may read it, but only one at a time may use `elf`, or call elf_file_data. */
struct elf_file {
    char *path;
    Elf *elf;
    GElf_Ehdr header;
    struct bytes image;
    /* The image, when it is not mapped. No descriptor stays open, since a recording may name thousands of files. */
    void *memory;
    /* NULL when it is not mapped. */
    struct watch *watch;
    /* Where the image starts in the zip file at `path`; 0 for a file of its own. */
    uint64_t offset_in_archive;
    struct stat status;
    /* It lies in the cache of debuginfod's client. */
    bool was_downloaded;
    struct build_id build_id;
    /* False for a separate debug file. Its segments are then those that the real file must have. */
    bool has_code;
    /* Its section headers lie past its end. */
    bool is_cut_short;
    /* The link address of its .eh_frame_hdr, or 0. */
    uint64_t eh_frame_header;
    ARRAY(struct segment) segments;
    ARRAY(struct section) sections;
};

/* NULL with errno set on failure; ENOEXEC is for a file that is not ELF. */
struct elf_file *elf_file_open(const char *path);
/* The same, for a file that may be compressed as a whole. */
struct elf_file *elf_file_open_packed(const char *path);
/* The same, but from a zip file it takes the library whose code is mapped from `code_offset`. */
struct elf_file *elf_file_open_mapped(const char *path, uint64_t code_offset);
/* It takes over `memory`, which is from malloc or NULL. */
struct elf_file *elf_file_in_memory(const char *label, void *memory, size_t size);
void elf_file_close(struct elf_file *file);
/* A libelf handle that only reads the image, or NULL if that is not ELF. End it with elf_end. */
Elf *elf_over(struct bytes image);

size_t elf_file_section_count(const struct elf_file *file);
struct section elf_file_section_at(const struct elf_file *file, size_t index);
/* The first of that name that has contents. */
struct section elf_file_section(const struct elf_file *file, const char *name);
/* ".debug_PART" or ".zdebug_PART". */
struct section debug_section(const struct elf_file *file, const char *part);
struct section elf_file_section_of_type(const struct elf_file *file, uint32_t type);
/* Empty if they are not all in the file. */
struct bytes elf_file_contents(const struct elf_file *file, const struct section *section);
/* The same in this machine's byte order, or NULL. */
Elf_Data *elf_file_data(const struct elf_file *file, const struct section *section);

static inline bool elf_file_is_swapped(const struct elf_file *file)
{
    return (file->header.e_ident[EI_DATA] == ELFDATA2MSB) != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
}

static inline bool elf_file_is_go(const struct elf_file *file)
{
    return elf_file_section(file, ".gopclntab").index || elf_file_section(file, ".note.go.buildid").index ||
           elf_file_section(file, ".go.buildinfo").index;
}

bool elf_file_address_of(const struct elf_file *file, uint64_t offset, uint64_t *address);
bool elf_file_offset_of(const struct elf_file *file, uint64_t address, uint64_t *offset);
/* From a link address to the end of its segment. */
struct bytes elf_file_bytes_at(const struct elf_file *file, uint64_t address);

/* Whether two files of one build still have the same code, as far as their sections tell. */
bool elf_file_has_same_code(const struct elf_file *file, const struct elf_file *other);
/* What to add to an address in a debug file to get that in `file`, which may have been relocated since, as by prelink.
 */
uint64_t elf_file_displacement(const struct elf_file *file, const struct elf_file *debug_file);

/* The GNU build id among ELF notes; its size is 0 if there is none. */
struct build_id build_id_in_notes(struct cursor notes);

struct build_id_text {
    char digits[2 * BUILD_ID_CAPACITY + 1];
};

struct build_id_text build_id_text(const struct build_id *id);

#endif
