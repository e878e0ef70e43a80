/* The DWARF sections of one ELF file, unpacked once and shared by any number of libdw handles.
 *
 * Given a compressed file, libdw would inflate every section for each handle, one after the other, with zlib alone.
 * So it gets a plain ELF image, made here, of just the sections that a job needs. Large sections are paged: their
 * bytes are zero until they have been loaded. */
#ifndef PERFHOST_BINARY_DWARF_DWARF_FILE_H
#define PERFHOST_BINARY_DWARF_DWARF_FILE_H

#include <elfutils/libdw.h>

#include "binary/binary.h"
#include "binary/elf_file.h"

enum dwarf_job {
    /* .debug_frame alone. */
    DWARF_FOR_FRAMES,
    /* Units, functions and inlined calls. */
    DWARF_FOR_ENTRIES,
    /* The same, for a caller that gives each handle its dwz file with dwarf_setalt. */
    DWARF_FOR_ENTRIES_WITH_SHARED,
};

struct dwarf_file;

/* Those that can fail return NULL or false, and give the cause and the cure in `*failure`, which the caller frees. */

/* The file must outlive the result. The memory counts as the binary's. */
struct dwarf_file *dwarf_file_open(struct binary *binary, const struct elf_file *file, enum dwarf_job job,
                                   char **failure);

/* What a second thread can do while the entries are unpacked for the first time, and all else is ready. */
struct early_work {
    void (*run)(void *context);
    void *context;
};

/* dwarf_file_open in two steps. */
struct dwarf_file *dwarf_file_new(struct binary *binary, const struct elf_file *file);
bool dwarf_file_read(struct dwarf_file *file, enum dwarf_job job, struct early_work early, char **failure);
/* For early work: returns when libdw can read the unit at an offset, and those before it. False if it never can. */
bool dwarf_file_await_unit(struct dwarf_file *file, uint64_t offset);
void dwarf_file_close(struct dwarf_file *file);

/* The plain bytes of .debug_frame and .debug_aranges, and the size of .debug_info. */
struct bytes dwarf_file_frames(const struct dwarf_file *file);
struct bytes dwarf_file_aranges(const struct dwarf_file *file);
size_t dwarf_file_entries_size(const struct dwarf_file *file);

/* A handle, for one thread at a time. */
Dwarf *dwarf_file_begin(const struct dwarf_file *file, char **failure);
void dwarf_file_end(Dwarf *dwarf);

/* Each loads a part of a paged section, and is false if that cannot be had. For what is not in such a section of this
 * file, they do nothing. `file` may be NULL for the first and the last. */
/* The whole unit that holds an entry. */
bool dwarf_file_load_unit(const struct dwarf_file *file, const Dwarf_Die *entry);
/* At least the first entry of a unit. */
bool dwarf_file_load_root(const struct dwarf_file *file, Dwarf_Die *root);
bool dwarf_file_is_lost(const struct dwarf_file *file);
bool dwarf_file_load_string(const struct dwarf_file *file, const char *string);

/* What line tables are read from. A section that is absent is empty. */
struct line_sections {
    struct bytes lines;
    struct bytes line_strings;
    struct bytes strings;
    bool swapped;
    /* It loads the strings. */
    const struct dwarf_file *file;
};

/* Unpacks the line tables. Call it once. */
bool dwarf_file_lines(struct dwarf_file *file, struct line_sections *sections, char **failure);

#endif
